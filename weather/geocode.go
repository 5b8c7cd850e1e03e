package main

import (
	"context"
	"net/url"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/meteo"
)

// search lets the geocoder apply a qualifier first. Older versions of it cannot,
// so the next tries ask for many places of that name.
func (o openMeteo) search(ctx context.Context, q meteo.Query) (found []meteo.Place, err error) {
	tries := []url.Values{{"name": {q.Name}, "count": {"10"}}}
	if len(q.Qualifiers) > 0 {
		tries[0].Set("name", q.Name+", "+q.Qualifiers[0])
		tries = append(tries, url.Values{"name": {q.Name}, "count": {"100"}})
	}
	for _, query := range tries {
		found, err = o.places(ctx, query)
		if err != nil || len(q.Matches(found)) > 0 {
			break
		}
	}
	return found, err
}

func (o openMeteo) places(ctx context.Context, query url.Values) ([]meteo.Place, error) {
	var reply struct {
		Results []struct {
			Name, Admin1, Admin2, Admin3, Admin4, Country string
			CountryCode                                   string `json:"country_code"`
			Postcodes                                     []string
			Population                                    int
			Latitude, Longitude                           float64
		}
	}
	if err := o.geocoding.Get(ctx, httpclient.At("/v1/search"), query, &reply); err != nil {
		return nil, err
	}
	var places []meteo.Place
	for _, r := range reply.Results {
		places = append(places, meteo.Place{
			Name: r.Name, Region: r.Admin1, Country: r.CountryCode, Districts: append(r.Postcodes, r.Admin2, r.Admin3, r.Admin4, r.Country),
			Population: r.Population, Latitude: r.Latitude, Longitude: r.Longitude,
		})
	}
	return places, nil
}
