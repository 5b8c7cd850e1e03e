package main

import (
	"net/http"
	"testing"

	"github.com/mcps/mcps/internal/meteo"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

const key = "made-up/key+k4711"

func env(url string) []string {
	return []string{"WEATHER_API_URL=" + url, "WEATHER_GEOCODING_URL=" + url, "WEATHER_API_KEY=" + key}
}

func start(t *testing.T) (*servetest.Client, *webtest.Fake) {
	fake := newFake(t)
	return servetest.Start(t, server(), env(fake.URL)...), fake
}

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func TestReport(t *testing.T) {
	c, fake := start(t)
	report := servetest.Get[meteo.Report](c, "get_weather", object{"city": "Paris, TX"})
	servetest.Equal(t, []string{report.Place, report.Time, report.Temperature, report.FeelsLike, report.Wind, report.Description},
		[]string{"Paris, Texas, United States", "2026-01-05T14:15:00-06:00", "8 °C", "0 °C", "16 km/h", "Partly cloudy"})
	servetest.Equal(t, report.Forecast[2:], []meteo.DayReport{{
		Day:         "3",
		Date:        "2026-01-07",
		Temperature: "10 °C",
		High:        "10 °C",
		Low:         "-5 °C",
		Wind:        "32 km/h",
		Description: "Partly cloudy",
		RainChance:  "40%",
	}})
	servetest.Contains(t, report.Source, "open-meteo.com")
	sent := fake.Requests("/forecast")[0].Query
	servetest.Equal(t, []string{sent.Get("longitude"), sent.Get("apikey")}, []string{"-95.56", key})
}

func TestUnitsAndDays(t *testing.T) {
	c, _ := start(t)
	report := servetest.Get[meteo.Report](c, "get_weather", object{"city": "Greenwich", "units": "Imperial", "days": "16"})
	servetest.Equal(t, []string{report.Temperature, report.Wind, report.Forecast[15].High}, []string{"47 °F", "10 mph", "50 °F"})
	c.Fail("get_weather", object{"city": "Paris", "days": 17}, "16")
}

func TestPlaces(t *testing.T) {
	c, fake := start(t)
	c.Fail("get_weather", object{"city": "Paris, TN"}, "no place matches", "Paris, Texas")
	c.Fail("get_weather", object{"city": "A&count=0#"}, "Check the spelling")
	c.Fail("get_weather", object{"city": " , "}, "holds no name")
	servetest.Equal(t, len(fake.Requests("/forecast")), 0)
	servetest.Equal(t, servetest.Get[meteo.Report](c, "get_weather",
		object{"city": "Paris"}).OtherPlaces, []string{"Paris, Texas, United States"})
}

func TestMissingValuesAreNotZero(t *testing.T) {
	c, fake := start(t)
	fake.Override("/forecast", webtest.Reply(http.StatusOK,
		`{"current":{"temperature_2m":3,"wind_speed_10m":null,"weather_code":42},"daily":{"time":["2026-01-05"],"temperature_2m_max":[null]}}`))
	servetest.Contains(t, c.OK("get_weather", object{"city": "Paris"}), `"wind":"unknown"`, `"high":"unknown"`, "WMO weather code 42")
	fake.Override("/forecast", webtest.Reply(http.StatusOK, `{}`))
	c.Fail("get_weather", object{"city": "Paris"}, "has no temperature")
}

func TestRefusals(t *testing.T) {
	c, fake := start(t)
	fake.Override("", webtest.Reply(http.StatusTooManyRequests, `{"error":true,"reason":"Daily API request limit exceeded."}`))
	c.Fail("get_weather", object{"city": "Paris"}, "rate limit", "Daily", "T00:00:00Z")
	fake.Override("", webtest.Reply(http.StatusBadRequest, `{"error":true,"reason":"The supplied API key is invalid."}`))
	c.Fail("get_weather", object{"city": "Paris"}, "refused the credentials", "WEATHER_API_KEY")
	servetest.Equal(t, len(fake.Requests("")), 2)
}

func TestAKeyMovesOnlyTheFreeAddresses(t *testing.T) {
	servetest.Equal(t, forCustomers("https://geocoding-api.open-meteo.com"), "https://customer-geocoding-api.open-meteo.com")
	servetest.Equal(t, forCustomers("https://meteo.example"), "https://meteo.example")
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{
		Env: env, TimeoutSetting: "WEATHER_TIMEOUT", Key: "k4711", KeySetting: "WEATHER_API_KEY",
		Calls: map[string]object{"get_weather": {"city": "Paris"}},
	})
}

func TestLive(t *testing.T) {
	c := servetest.Start(t, server(), webtest.Live(t, "WEATHER_ACCEPTANCE", "WEATHER_")...)
	servetest.Contains(t, c.OK("get_weather", object{"city": "Paris, TX"}), "Paris, Texas, United States", `"day":"3"`)
}
