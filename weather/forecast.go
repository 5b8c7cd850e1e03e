package main

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/meteo"
)

// In a forecastReply any value can be null, and the days are parallel lists.
type forecastReply struct {
	UTCOffset int `json:"utc_offset_seconds"`
	Current   struct {
		Time        string
		Temperature *float64 `json:"temperature_2m"`
		FeelsLike   *float64 `json:"apparent_temperature"`
		Humidity    *float64 `json:"relative_humidity_2m"`
		Wind        *float64 `json:"wind_speed_10m"`
		Code        *float64 `json:"weather_code"`
	}
	Daily struct {
		Time       []string
		High       []*float64 `json:"temperature_2m_max"`
		Low        []*float64 `json:"temperature_2m_min"`
		Wind       []*float64 `json:"wind_speed_10m_max"`
		RainChance []*float64 `json:"precipitation_probability_max"`
		Code       []*float64 `json:"weather_code"`
	}
}

func (o openMeteo) outlook(ctx context.Context, at meteo.Place, units meteo.Units, days int) (meteo.Outlook, error) {
	query := url.Values{
		"latitude": {meteo.Coordinate(at.Latitude)}, "longitude": {meteo.Coordinate(at.Longitude)},
		"timezone": {"auto"}, "forecast_days": {strconv.Itoa(days)},
		"current": {"temperature_2m,apparent_temperature,relative_humidity_2m,wind_speed_10m,weather_code"},
		"daily":   {"temperature_2m_max,temperature_2m_min,wind_speed_10m_max,precipitation_probability_max,weather_code"},
	}
	if units == meteo.Imperial {
		query.Set("temperature_unit", "fahrenheit")
		query.Set("wind_speed_unit", "mph")
	}
	var reply forecastReply
	if err := o.forecast.Get(ctx, httpclient.At("/v1/forecast"), query, &reply); err != nil {
		return meteo.Outlook{}, err
	}
	now, daily := reply.Current, reply.Daily
	outlook := meteo.Outlook{
		Temperature: now.Temperature,
		FeelsLike:   now.FeelsLike,
		Humidity:    now.Humidity,
		Wind:        now.Wind,
		Description: describe(now.Code),
	}
	// An unreadable time is left out of the report.
	outlook.Time, _ = time.ParseInLocation("2006-01-02T15:04", now.Time, time.FixedZone("", reply.UTCOffset))
	for i, date := range daily.Time {
		outlook.Days = append(outlook.Days, meteo.Day{
			Date: date, High: nth(daily.High, i), Low: nth(daily.Low, i), Wind: nth(daily.Wind, i),
			RainChance: nth(daily.RainChance, i), Description: describe(nth(daily.Code, i)),
		})
	}
	if now.Temperature == nil && nth(daily.High, 0) == nil {
		return meteo.Outlook{}, o.forecast.Unexpected("has no temperature for " + at.String())
	}
	return outlook, nil
}

func nth(values []*float64, i int) *float64 {
	if i >= len(values) {
		return nil
	}
	return values[i]
}

// describe puts a WMO weather code into words.
func describe(code *float64) string {
	if code == nil {
		return meteo.Unknown
	}
	words, ok := map[float64]string{
		0: "Clear", 1: "Mainly clear", 2: "Partly cloudy", 3: "Overcast", 45: "Fog", 48: "Rime fog",
		51: "Light drizzle", 53: "Moderate drizzle", 55: "Dense drizzle", 56: "Light freezing drizzle", 57: "Dense freezing drizzle",
		61: "Slight rain", 63: "Moderate rain", 65: "Heavy rain", 66: "Light freezing rain", 67: "Heavy freezing rain",
		71: "Slight snow", 73: "Moderate snow", 75: "Heavy snow", 77: "Snow grains",
		80: "Slight showers", 81: "Moderate showers", 82: "Violent showers", 85: "Slight snow showers", 86: "Heavy snow showers",
		95: "Thunderstorm", 96: "Thunderstorm with slight hail", 99: "Thunderstorm with heavy hail",
	}[*code]
	if !ok {
		return fmt.Sprintf("WMO weather code %v", *code)
	}
	return words
}
