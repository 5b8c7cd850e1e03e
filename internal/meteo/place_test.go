package meteo

import (
	"context"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"

	"github.com/mcps/mcps/internal/text/fold"
)

func atlas() []Place {
	return []Place{
		{Name: "Parisot", Region: "Occitanie", Country: "FR"},
		{Name: "Paris", Region: "Île-de-France", Country: "FR"},
		{Name: "Paris", Region: "Texas", Country: "US", Districts: []string{"Lamar", "75460"}},
		{Name: "London", Region: "England", Country: "GB"},
		{Name: "London", Region: "Ontario", Country: "CA"},
		{Name: "Richmond", Region: "British Columbia", Country: "CA"},
		{Name: "Richmond", Region: "California", Country: "US"},
		{Name: "Charleston", Region: "West Virginia", Country: "US"},
		{Name: "Washington", Region: "Washington, D.C.", Country: "US"},
		{Name: "Perth", Region: "Western Australia", Country: "AU"},
		{Name: "São Paulo", Region: "State of São Paulo", Country: "BR"},
		{Name: "Frankfurt am Main", Region: "Hesse", Country: "DE", Population: 650_000},
		{Name: "Frankfurt", Region: "Bavaria", Country: "DE"},
	}
}

func searchAtlas(_ context.Context, q Query) ([]Place, error) {
	return slices.DeleteFunc(atlas(), func(p Place) bool { return !strings.HasPrefix(fold.Text(p.Name), fold.Text(q.Name)) }), nil
}

func TestFind(t *testing.T) {
	for region, texts := range map[string][]string{
		"Île-de-France": {"Paris", " paris ,", "Paris, France", "Paris, FRA", "Paris, ile de france"},
		"Texas": {
			"Paris, TX", "paris tx", "Paris Texas USA", "Paris,TX,US", "Paris (Texas)", "Paris, TX 75460", "Paris, U.S.A.", "Paris United States",
		},
		"England":            {"London, UK", "London, England, United Kingdom"},
		"Ontario":            {"London, ON", "London, CA", "London Canada"},
		"California":         {"Richmond, CA"},
		"Washington, D.C.":   {"Washington, D.C.", "Washington DC"},
		"Western Australia":  {"Perth, WA"},
		"State of São Paulo": {"sao paulo, Sao Paulo, Brasil"},
		"Hesse":              {"Frankfurt"},
	} {
		for _, text := range texts {
			if places, err := find(t.Context(), text, searchAtlas); err != nil || places[0].Region != region {
				t.Errorf("%q found %v, %v; want one in %s", text, places, err, region)
			}
		}
	}
}

func TestAQualifierIsNeverDropped(t *testing.T) {
	for _, text := range []string{"Paris, TN", "Paris TN", "Paris, TX, France", "Paris, Narnia", "Charleston, Virginia"} {
		_, err := find(t.Context(), text, searchAtlas)
		if err == nil || !strings.Contains(err.Error(), "Similar places") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestALenientGeocoderCannotDropAQualifier(t *testing.T) {
	byFirstWord := func(ctx context.Context, q Query) ([]Place, error) {
		places, err := searchAtlas(ctx, Query{Name: strings.Fields(q.Name)[0]})
		return places[1:], err // without Parisot
	}
	for _, text := range []string{"Paris TX", "Paris Texas USA"} {
		places, err := find(t.Context(), text, byFirstWord)
		servetest.Must(t, err)
		servetest.Equal(t, places[0].Region, "Texas")
	}
}

func TestAreas(t *testing.T) {
	for qualifier, want := range map[string][]Area{
		"CA": {{"US", "CA"}, {"CA", ""}}, "UK": {{"GB", ""}}, "Germany": {{"DE", ""}}, "France": {{"FR", ""}}, "Serbia": {{"RS", ""}},
		"Russia": {{"RU", ""}}, "Georgia": {{"US", "GA"}, {"GE", ""}}, "Narnia": nil,
	} {
		servetest.Equal(t, Query{Qualifiers: []string{qualifier}}.Areas(), want)
	}
}

func TestAPlaceIsFoundByItsOwnName(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		want := rapid.SampledFrom(atlas()).Draw(r, "place")
		text := strings.ReplaceAll(want.String(), ", ", rapid.SampledFrom([]string{",", ", ", " ,  "}).Draw(r, "comma"))
		if rapid.Bool().Draw(r, "upper") {
			text = strings.ToUpper(text)
		}
		if places, err := find(t.Context(), text, searchAtlas); err != nil || places[0].String() != want.String() {
			r.Fatalf("%q found %v, %v", text, places, err)
		}
	})
}

func FuzzFind(f *testing.F) {
	f.Add("Paris tx usa")
	f.Fuzz(func(t *testing.T, text string) {
		if places, err := find(t.Context(), text+", Canada", searchAtlas); err == nil && places[0].Country != "CA" {
			t.Errorf("%q left Canada for %v", text, places[0])
		}
	})
}
