package main

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/webtest"
)

type object = webtest.Object

func newFake(t *testing.T) *webtest.Fake {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/search", fakeSearch)
	mux.HandleFunc("GET /v1/forecast", fakeForecast)
	return webtest.Serve(t, mux)
}

func refuse(w http.ResponseWriter, reason string) {
	webtest.JSON(w, http.StatusBadRequest, object{"error": true, "reason": reason})
}

// fakeSearch is the older geocoder, which takes a qualifier for part of the name.
func fakeSearch(w http.ResponseWriter, r *http.Request) {
	if count, _ := strconv.Atoi(r.FormValue("count")); count < 1 || count > 100 {
		refuse(w, "Parameter count must be between 1 and 100.")
		return
	}
	name := strings.ToLower(r.FormValue("name"))
	places := slices.DeleteFunc([]object{
		{"name": "Paris", "admin1": "Île-de-France", "country_code": "FR", "latitude": 48.85, "longitude": 2.35},
		{"name": "Paris", "admin1": "Texas", "country_code": "US", "latitude": 33.66, "longitude": -95.56},
		{"name": "Greenwich", "admin1": "England", "country_code": "GB", "latitude": 51.48},
	}, func(p object) bool {
		return len(name) < 3 || !strings.HasPrefix(strings.ToLower(p["name"].(string)), name)
	})
	reply := object{"generationtime_ms": 0.6}
	if len(places) > 0 {
		reply["results"] = places
	}
	webtest.JSON(w, http.StatusOK, reply)
}

func fakeForecast(w http.ResponseWriter, r *http.Request) {
	days, _ := strconv.Atoi(r.FormValue("forecast_days"))
	if r.FormValue("latitude") == "" || r.FormValue("longitude") == "" || days > 16 {
		refuse(w, "Invalid coordinates or forecast days")
		return
	}
	values := map[string]float64{
		"temperature_2m": 8.4, "apparent_temperature": -0.2, "relative_humidity_2m": 71, "wind_speed_10m": 16.1, "weather_code": 2,
		"temperature_2m_max": 10, "temperature_2m_min": -5, "wind_speed_10m_max": 32.2, "precipitation_probability_max": 40,
	}
	for name, value := range values {
		if strings.Contains(name, "temperature") && r.FormValue("temperature_unit") == "fahrenheit" {
			values[name] = value*1.8 + 32
		} else if strings.Contains(name, "wind") && r.FormValue("wind_speed_unit") == "mph" {
			values[name] = value / 1.609
		}
	}
	var dates []string
	for day := range days {
		dates = append(dates, fmt.Sprintf("2026-01-%02d", 5+day))
	}
	current, daily := object{"time": "2026-01-05T14:15"}, object{"time": dates}
	for name := range strings.SplitSeq(r.FormValue("current")+","+r.FormValue("daily"), ",") {
		value, known := values[name]
		if !known {
			refuse(w, "Cannot initialize WeatherVariable from invalid String value "+name)
			return
		}
		current[name], daily[name] = value, slices.Repeat([]float64{value}, days)
	}
	reply := object{"utc_offset_seconds": 0, "current": current, "daily": daily}
	if r.FormValue("timezone") == "auto" {
		reply["utc_offset_seconds"] = -21600
	}
	webtest.JSON(w, http.StatusOK, reply)
}
