package main

import (
	"net/http"
	"testing"

	"github.com/mcps/mcps/internal/meteo"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func env(url string) []string { return []string{"OWM_API_URL=" + url, "OWM_API_KEY=" + key} }

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func TestImperialByDefault(t *testing.T) {
	c := servetest.Start(t, server(), env(newFake(t).URL)...)
	report := servetest.Get[meteo.Report](c, "get_weather", object{"city": "Paris, TX"})
	servetest.Equal(t, []any{report.Temperature, report.Wind, report.Description, report.Time, len(report.Forecast)},
		[]any{"62.6 F", "11.2 mph", "broken clouds", "2026-01-05T12:00:00-06:00", 5})
}

func TestDaysAreCutInThePlacesZone(t *testing.T) {
	c := servetest.Start(t, server(), append(env(newFake(t).URL), "OWM_UNITS=metric")...)
	servetest.Equal(t, servetest.Get[meteo.Report](c, "get_weather", object{"city": "Paris", "days": 2}).Forecast, []meteo.DayReport{
		{
			Day:         "2026-01-05",
			Date:        "2026-01-05",
			Temperature: "26.0 C",
			High:        "26.0 C",
			Low:         "20.0 C",
			Wind:        "18.0 km/h",
			Description: "light rain",
			RainChance:  "65%",
			Partial:     true,
		},
		{
			Day:         "2026-01-06",
			Date:        "2026-01-06",
			Temperature: "27.0 C",
			High:        "27.0 C",
			Low:         "6.0 C",
			Wind:        "18.0 km/h",
			Description: "light rain",
			RainChance:  "65%",
		},
	})
}

func TestPlaces(t *testing.T) {
	c := servetest.Start(t, server(), env(newFake(t).URL)...)
	for city, want := range map[string]string{
		"Paris, TX": "Paris, Texas, United States", "paris texas": "Paris, Texas, United States", "Paris, ON": "Paris, Ontario, Canada",
		"Paris,CA": "Paris, Ontario, Canada", "Berlin, DE": "Berlin, Germany", "Paris": "Paris, Ile-de-France, France",
	} {
		servetest.Equal(t, servetest.Get[meteo.Report](c, "get_weather", object{"city": city}).Place, want)
	}
	c.Fail("get_weather", object{"city": "Paris, AK"}, "no place matches", "Paris, Kentucky")
	c.Fail("get_weather", object{"city": "Atlantis"}, "Check the spelling")
}

func TestARefusalIsNotRepeated(t *testing.T) {
	fake := newFake(t)
	c := servetest.Start(t, server(), "OWM_API_URL="+fake.URL, "OWM_API_KEY=not-the-key")
	c.Fail("get_weather", object{"city": "Paris, TX"}, "OWM_API_KEY", "two hours")
	fake.Override("", webtest.Reply(http.StatusTooManyRequests, `{"cod":429,"message":"Your account is temporary blocked"}`))
	c.Fail("get_weather", object{"city": "Paris, TX"}, "rate limit", "in a minute")
	servetest.Start(t, server(), "OWM_API_URL="+fake.URL).Fail("get_weather", object{"city": "Paris"}, "OWM_API_KEY")
	servetest.Equal(t, len(fake.Requests("")), 2)
}

func TestABlankReplyIsAnError(t *testing.T) {
	fake := newFake(t)
	fake.Override("/data/", webtest.Reply(http.StatusOK, `{}`))
	servetest.Start(t, server(), env(fake.URL)...).Fail("get_weather", object{"city": "Paris"}, "has no temperature")
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{
		Env: env, TimeoutSetting: "OWM_TIMEOUT", Key: key, KeySetting: "OWM_API_KEY", Calls: map[string]object{"get_weather": {"city": "Paris"}},
	})
}

func TestLive(t *testing.T) {
	c := servetest.Start(t, server(), webtest.Live(t, "OWM_ACCEPTANCE", "OWM_")...)
	servetest.Contains(t, c.OK("get_weather", object{"city": "Paris, TX"}), "Paris, Texas, United States", `"high"`)
}
