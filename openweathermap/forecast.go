package main

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/meteo"
)

const (
	stepsInADay = 8
	kmhPerMps   = 3.6
)

// A reading is the current weather, or one three-hour step of the forecast.
type reading struct {
	Unix int64 `json:"dt"`
	Main struct {
		Temp, Humidity *float64
		FeelsLike      *float64 `json:"feels_like"`
	}
	Wind       struct{ Speed *float64 }
	Weather    []condition
	RainChance *float64 `json:"pop"` // from 0 to 1
}

type condition struct {
	ID          int
	Description string
}

func (o openWeatherMap) outlook(ctx context.Context, at meteo.Place, units meteo.Units, _ int) (meteo.Outlook, error) {
	query := url.Values{"lat": {meteo.Coordinate(at.Latitude)}, "lon": {meteo.Coordinate(at.Longitude)}, "units": {string(units)}}
	var now reading
	if err := o.Get(ctx, httpclient.At("/data/2.5/weather"), query, &now); err != nil {
		return meteo.Outlook{}, err
	}
	var forecast struct {
		List []reading
		City struct{ Timezone int }
	}
	if err := o.Get(ctx, httpclient.At("/data/2.5/forecast"), query, &forecast); err != nil {
		return meteo.Outlook{}, err
	}
	if now.Main.Temp == nil || len(forecast.List) == 0 {
		return meteo.Outlook{}, o.Unexpected("has no temperature or no forecast for " + at.String())
	}
	windScale := 1.0
	if units == meteo.Metric {
		windScale = kmhPerMps
	}
	zone := time.FixedZone("", forecast.City.Timezone)
	outlook := meteo.Outlook{
		Temperature: now.Main.Temp, FeelsLike: now.Main.FeelsLike, Humidity: now.Main.Humidity,
		Wind: scaled(now.Wind.Speed, windScale), Description: prevailing(now.Weather),
	}
	if now.Unix != 0 {
		outlook.Time = time.Unix(now.Unix, 0).In(zone)
	}
	date := func(r reading) string { return time.Unix(r.Unix, 0).In(zone).Format(time.DateOnly) }
	for steps := forecast.List; len(steps) > 0; {
		n := 1
		for n < len(steps) && date(steps[n]) == date(steps[0]) {
			n++
		}
		outlook.Days = append(outlook.Days, summarise(date(steps[0]), steps[:n], windScale))
		steps = steps[n:]
	}
	return outlook, nil
}

func summarise(date string, steps []reading, windScale float64) meteo.Day {
	var temperatures, winds, chances []*float64
	var conditions []condition
	for _, step := range steps {
		temperatures = append(temperatures, step.Main.Temp)
		winds = append(winds, step.Wind.Speed)
		chances = append(chances, step.RainChance)
		conditions = append(conditions, step.Weather...)
	}
	return meteo.Day{
		Date: date, High: extreme(temperatures, 1), Low: extreme(temperatures, -1), Wind: scaled(extreme(winds, 1), windScale),
		RainChance: scaled(extreme(chances, 1), 100), Description: prevailing(conditions), Partial: len(steps) < stepsInADay,
	}
}

// extreme returns the highest of the values that are given, or with a sign of -1 the lowest.
func extreme(values []*float64, sign float64) (best *float64) {
	for _, value := range values {
		if value != nil && (best == nil || *value*sign > *best*sign) {
			best = value
		}
	}
	return best
}

func scaled(value *float64, by float64) *float64 {
	if value == nil {
		return nil
	}
	return new(*value * by)
}

// prevailing returns the commonest condition. Storms, rain and snow, whose ids
// are below 700, come before any dry weather.
func prevailing(conditions []condition) string {
	if wet := slices.DeleteFunc(slices.Clone(conditions), func(c condition) bool { return c.ID >= 700 }); len(wet) > 0 {
		conditions = wet
	}
	commonest := meteo.Unknown
	counts := map[string]int{}
	for _, c := range conditions {
		counts[c.Description]++
		if counts[c.Description] > counts[commonest] {
			commonest = c.Description
		}
	}
	return commonest
}
