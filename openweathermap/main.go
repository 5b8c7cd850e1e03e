// Openweathermap is an MCP server for current weather and forecasts from OpenWeatherMap.
package main

import (
	"net/url"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/meteo"
)

type config struct {
	Key     settings.Secret `env:"OWM_API_KEY" is:"required" help:"An OpenWeatherMap key. The free plan is enough."`
	Units   meteo.Units     `env:"OWM_UNITS" default:"imperial" enum:"metric,imperial" help:"metric or imperial, where a call does not say."`
	URL     settings.URL    `env:"OWM_API_URL" default:"https://api.openweathermap.org" help:"The service's address."`
	Timeout time.Duration   `env:"OWM_TIMEOUT" default:"10" min:"0.1" help:"Seconds to wait for each request."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "openweathermap", Summary: "Current weather and a five-day forecast from OpenWeatherMap.", Setup: setup,
		Trial: []string{"get_weather", "city=London"},
	}
}

type openWeatherMap struct{ *httpclient.Client }

func setup(c config, _ serve.Env) (serve.App, error) {
	api := openWeatherMap{httpclient.New(httpclient.Service{
		Name: "OpenWeatherMap", URL: c.URL, Key: c.Key, Query: url.Values{"appid": {string(c.Key)}},
		Timeout: c.Timeout, MaxReply: 2 << 20, Explain: explain,
		URLSetting: "OWM_API_URL", KeySetting: "OWM_API_KEY", TimeoutSetting: "OWM_TIMEOUT",
	})}
	service := meteo.Service{
		Search: api.search, Outlook: api.outlook, Credit: "Weather data by OpenWeather (https://openweathermap.org/)",
		Units: c.Units, Days: 5, MaxDays: 5, Decimals: 1,
	}
	return serve.App{Tools: []tool.Tool{service.Tool()}, Checks: []serve.Check{{Name: "OpenWeatherMap", Run: service.Check}}}, nil
}

func explain(e *httpclient.Error) {
	switch {
	case e.Kind == httpclient.Unauthorized:
		e.Advice = "Check OWM_API_KEY; a new key can take two hours to start working"
	case e.Kind == httpclient.RateLimited && e.Reset.IsZero():
		e.Advice = "Try again in a minute; the free plan allows 60 requests in one"
	}
}
