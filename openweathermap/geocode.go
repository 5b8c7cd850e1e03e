package main

import (
	"context"
	"net/url"
	"slices"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/meteo"
)

// search asks in each area that the qualifiers may mean, since the geocoder
// returns only five places. It knows states in the US alone.
func (o openWeatherMap) search(ctx context.Context, q meteo.Query) (found []meteo.Place, err error) {
	const maxAreas = 3
	var tries []string
	for _, area := range q.Areas() {
		text := q.Name + "," + area.Country
		if area.Country == "US" && area.Region != "" {
			text = q.Name + "," + area.Region + ",US"
		}
		if len(tries) < maxAreas && !slices.Contains(tries, text) {
			tries = append(tries, text)
		}
	}
	for _, text := range append(tries, q.Name) {
		found, err = o.places(ctx, text)
		if err != nil || len(q.Matches(found)) > 0 {
			break
		}
	}
	return found, err
}

func (o openWeatherMap) places(ctx context.Context, text string) (places []meteo.Place, err error) {
	var reply []struct {
		Name, State, Country string
		Lat, Lon             float64
	}
	err = o.Get(ctx, httpclient.At("/geo/1.0/direct"), url.Values{"q": {text}, "limit": {"5"}}, &reply)
	for _, r := range reply {
		places = append(places, meteo.Place{Name: r.Name, Region: r.State, Country: r.Country, Latitude: r.Lat, Longitude: r.Lon})
	}
	return places, err
}
