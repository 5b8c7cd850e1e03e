// Weather is an MCP server for current weather and forecasts from Open-Meteo.
package main

import (
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/meteo"
)

type config struct {
	Units        meteo.Units     `env:"WEATHER_UNITS" default:"metric" enum:"metric,imperial" help:"metric or imperial, where a call does not say."`
	Key          settings.Secret `env:"WEATHER_API_KEY" help:"An Open-Meteo key, for commercial use. The default addresses then become the customer- ones."`
	ForecastURL  settings.URL    `env:"WEATHER_API_URL" default:"https://api.open-meteo.com" help:"The forecast service."`
	GeocodingURL settings.URL    `env:"WEATHER_GEOCODING_URL" default:"https://geocoding-api.open-meteo.com" help:"The service that finds places."`
	Timeout      time.Duration   `env:"WEATHER_TIMEOUT" default:"10" min:"0.1" help:"Seconds to wait for each request."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "weather", Summary: "Current weather and forecasts from Open-Meteo, with no key.", Setup: setup,
		Trial: []string{"get_weather", "city=London"},
	}
}

func setup(c config, _ serve.Env) (serve.App, error) {
	api := newOpenMeteo(c)
	service := meteo.Service{
		Search: api.search, Outlook: api.outlook,
		Credit: "Weather data by Open-Meteo.com (https://open-meteo.com/), CC BY 4.0; places by GeoNames",
		Units:  c.Units, Days: 3, MaxDays: 16, Degree: "°", NumberedDays: true,
	}
	return serve.App{Tools: []tool.Tool{service.Tool()}, Checks: []serve.Check{{Name: "Open-Meteo", Run: service.Check}}}, nil
}
