package meteo

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// Units is a system of measurement.
type Units string

// The systems.
const (
	Metric   Units = "metric"   // °C and km/h
	Imperial Units = "imperial" // °F and mph
)

// An Outlook is the weather at a place, in the units that were asked for. A nil
// number is one that the service did not give.
type Outlook struct {
	Time                                   time.Time // in the place's own zone
	Temperature, FeelsLike, Humidity, Wind *float64
	Description                            string
	Days                                   []Day
}

// A Day runs from midnight to midnight at the place.
type Day struct {
	Date                        string
	High, Low, Wind, RainChance *float64 // the chance is a percentage
	Description                 string
	Partial                     bool // the figures cover only some of its hours
}

// A Service is a source of weather, and the way that its reports are written.
type Service struct {
	Search  Search
	Outlook func(ctx context.Context, at Place, units Units, days int) (Outlook, error)
	Credit  string

	Units         Units // unless the call says otherwise
	Days, MaxDays int
	Decimals      int
	Degree        string // goes before C or F
	NumberedDays  bool   // a day is "1", "2" and so on, not its date
}

type weatherArgs struct {
	City  string `json:"city" alias:"location,place" help:"A town, with its state or country if known, as in \"Paris, TX\""`
	Units Units  `json:"units,omitempty" enum:"metric,imperial" help:"Units of measurement"`
	Days  int    `json:"days,omitempty" min:"1" help:"Days of forecast"`
}

// A Report is the result of get_weather.
type Report struct {
	Place       string      `json:"place"`
	Time        string      `json:"time,omitempty"`
	Temperature string      `json:"temperature"`
	FeelsLike   string      `json:"feels_like,omitempty"`
	Humidity    string      `json:"humidity,omitempty"`
	Wind        string      `json:"wind"`
	Description string      `json:"description"`
	Forecast    []DayReport `json:"forecast"`
	OtherPlaces []string    `json:"other_places,omitempty"`
	Source      string      `json:"source"`
}

// A DayReport is one day of a Report. Its temperature and wind are the day's highest.
type DayReport struct {
	Day         string `json:"day"`
	Date        string `json:"date"`
	Temperature string `json:"temperature"`
	High        string `json:"high"`
	Low         string `json:"low"`
	Wind        string `json:"wind"`
	Description string `json:"description"`
	RainChance  string `json:"chance_of_rain"`
	Partial     bool   `json:"partial,omitempty"`
}

// Tool returns get_weather.
func (s Service) Tool() tool.Tool {
	t := tool.New(tool.Spec{
		Name: "get_weather", Description: "Get the current weather and a daily forecast for a town.", Effect: tool.Reads, OpenWorld: true,
	}, s.report)
	t.Input.Property("units").Default = string(s.Units)
	days := t.Input.Property("days")
	days.Default = strconv.Itoa(s.Days)
	days.Max = new(float64(s.MaxDays))
	return t
}

// Check is for the doctor command: it gets one report.
func (s Service) Check(ctx context.Context) (string, error) {
	report, err := s.report(ctx, weatherArgs{City: "Paris", Units: s.Units, Days: 1})
	return report.Temperature + " in " + report.Place, err
}

func (s Service) report(ctx context.Context, args weatherArgs) (Report, error) {
	places, err := find(ctx, args.City, s.Search)
	if err != nil {
		return Report{}, err
	}
	outlook, err := s.Outlook(ctx, places[0], args.Units, args.Days)
	if err != nil {
		return Report{}, err
	}
	degrees := " " + s.Degree + "C"
	speed := " km/h"
	if args.Units == Imperial {
		degrees = " " + s.Degree + "F"
		speed = " mph"
	}
	matched := names(places, 1+maxOthers)
	report := Report{
		Place: matched[0], OtherPlaces: matched[1:], Source: s.Credit, Description: outlook.Description,
		Temperature: measure(outlook.Temperature, s.Decimals, degrees), Wind: measure(outlook.Wind, s.Decimals, speed),
		FeelsLike: measure(outlook.FeelsLike, s.Decimals, degrees), Humidity: measure(outlook.Humidity, 0, "%"),
	}
	if !outlook.Time.IsZero() {
		report.Time = outlook.Time.Format(time.RFC3339)
	}
	for i, day := range outlook.Days[:min(args.Days, len(outlook.Days))] {
		high := measure(day.High, s.Decimals, degrees)
		row := DayReport{
			Day:         day.Date,
			Date:        day.Date,
			Temperature: high,
			High:        high,
			Low:         measure(day.Low, s.Decimals, degrees),
			Wind:        measure(day.Wind, s.Decimals, speed),
			Description: day.Description,
			RainChance:  measure(day.RainChance, 0, "%"),
			Partial:     day.Partial,
		}
		if s.NumberedDays {
			row.Day = strconv.Itoa(i + 1)
		}
		report.Forecast = append(report.Forecast, row)
	}
	return report, nil
}

// Unknown stands for a value that the service did not give.
const Unknown = "unknown"

func measure(value *float64, decimals int, unit string) string {
	if value == nil {
		return Unknown
	}
	number := strconv.FormatFloat(*value, 'f', decimals, 64)
	if strings.Trim(number, "-0.") == "" {
		number = strings.TrimPrefix(number, "-")
	}
	return number + unit
}

// Coordinate writes a latitude or a longitude for a query.
func Coordinate(degrees float64) string { return strconv.FormatFloat(degrees, 'f', -1, 64) }
