package main

import (
	"net/url"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/settings"
)

const maxReply = 2 << 20

type openMeteo struct{ geocoding, forecast *httpclient.Client }

func newOpenMeteo(c config) openMeteo {
	client := func(address settings.URL, setting string) *httpclient.Client {
		service := httpclient.Service{
			Name: "Open-Meteo", URL: address, Key: c.Key, Timeout: c.Timeout, MaxReply: maxReply, Explain: explain,
			URLSetting: setting, KeySetting: "WEATHER_API_KEY", TimeoutSetting: "WEATHER_TIMEOUT",
		}
		if c.Key != "" {
			service.URL = forCustomers(address)
			service.Query = url.Values{"apikey": {string(c.Key)}}
		}
		return httpclient.New(service)
	}
	return openMeteo{client(c.GeocodingURL, "WEATHER_GEOCODING_URL"), client(c.ForecastURL, "WEATHER_API_URL")}
}

// forCustomers returns the paid counterpart of a free address, or any other address as it is.
func forCustomers(address settings.URL) settings.URL {
	if host, _ := strings.CutPrefix(string(address), "https://"); host == "api.open-meteo.com" || host == "geocoding-api.open-meteo.com" {
		return settings.URL("https://customer-" + host)
	}
	return address
}

// explain reads the reason that Open-Meteo gives, which alone tells its limits apart.
func explain(e *httpclient.Error) {
	reason := strings.ToLower(e.Detail)
	switch {
	case e.Kind == httpclient.NotFound:
		e.Kind = httpclient.BadReply // an unknown place is a 200, so the address is wrong
	case e.Kind == httpclient.Rejected && strings.Contains(reason, "api key"):
		e.Kind = httpclient.Unauthorized
	case e.Kind != httpclient.RateLimited || !e.Reset.IsZero():
	case strings.Contains(reason, "concurrent"):
		e.Transient = true
	default:
		for word, period := range map[string]time.Duration{"minutely": time.Minute, "hourly": time.Hour, "daily": 24 * time.Hour} {
			if strings.Contains(reason, word) {
				e.Reset = time.Now().Truncate(period).Add(period)
			}
		}
	}
}
