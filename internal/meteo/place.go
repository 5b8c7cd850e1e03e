// Package meteo is what weather services have in common: finding the place that
// someone means, and the get_weather tool with its report.
package meteo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/fold"
)

const (
	maxCityLength = 200
	maxOthers     = 4
	// A city this large goes by the first words of its name, as Frankfurt am Main does.
	largeCity = 500_000
)

// A Place is a geocoder's answer.
type Place struct {
	Name, Region        string
	Country             string   // ISO 3166 alpha-2
	Districts           []string // smaller areas that hold it, and postcodes
	Population          int
	Latitude, Longitude float64
}

// String names the place in a form that finds it again.
func (p Place) String() string {
	parts := []string{p.Name, strings.ReplaceAll(p.Region, ",", ""), countryName(p.Country)}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", ")
}

// A Query is a name, and the areas that the place must lie in.
type Query struct {
	Name       string
	Qualifiers []string
}

// A Search asks a geocoder for the places that a query may mean, best first.
type Search func(context.Context, Query) ([]Place, error)

// readings lists the ways to take text: as its commas divide it, and then with
// the last words of the name as a qualifier, for "Paris TX".
func readings(text string) []Query {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '，' || r == '(' || r == ')' }) {
		if fold.Text(part) != "" {
			parts = append(parts, strings.Join(strings.Fields(part), " "))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	all := []Query{{parts[0], parts[1:]}}
	words := strings.Fields(parts[0])
	for cut := len(words) - 1; cut >= max(1, len(words)-3); cut-- {
		all = append(all, Query{strings.Join(words[:cut], " "), append([]string{strings.Join(words[cut:], " ")}, parts[1:]...)})
	}
	return all
}

// Matches returns the places that lie in every area that q names, best first.
func (q Query) Matches(places []Place) []Place {
	matches := slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return q.fit(p) == outside })
	slices.SortStableFunc(matches, func(a, b Place) int {
		return cmp.Or(q.nameFit(b)-q.nameFit(a), q.fit(b)-q.fit(a))
	})
	return matches
}

// nameFit is lower for a place whose name merely begins with the one asked for.
// A name that differs altogether is a translation, as Rome is of Roma.
func (q Query) nameFit(p Place) int {
	rest, begins := strings.CutPrefix(fold.Text(p.Name), fold.Text(q.Name))
	if !begins || rest == "" || rest[0] == ' ' && p.Population >= largeCity {
		return 1
	}
	return 0
}

// fit is the weakest way in which a qualifier describes p.
func (q Query) fit(p Place) int {
	// A lenient geocoder answers "Paris TX" with any Paris.
	if rest, ok := strings.CutPrefix(fold.Text(q.Name), fold.Text(p.Name)+" "); ok && p.lies(rest) == outside && namesArea(rest) {
		return outside
	}
	fit := inRegion
	for _, qualifier := range q.Qualifiers {
		fit = min(fit, p.lies(fold.Text(qualifier)))
	}
	return fit
}

// find returns the places that text may mean, best first, or an error.
func find(ctx context.Context, text string, search Search) ([]Place, error) {
	if utf8.RuneCountInString(text) > maxCityLength {
		return nil, fmt.Errorf(`"city" is longer than %d characters; give a name such as "Paris, France"`, maxCityLength)
	}
	queries := readings(text)
	if len(queries) == 0 {
		return nil, errors.New(`"city" holds no name; give one such as "Paris, France"`)
	}
	var elsewhere []Place
	for _, q := range queries {
		places, err := search(ctx, q)
		if err != nil {
			return nil, err
		}
		if matches := q.Matches(places); len(matches) > 0 {
			return matches, nil
		}
		if len(elsewhere) == 0 {
			elsewhere = places
		}
	}
	if len(elsewhere) > 0 {
		return nil, fmt.Errorf(`no place matches %q. Similar places: %s. Give one of these as "city"`,
			text, strings.Join(names(elsewhere, maxOthers+1), "; "))
	}
	return nil, fmt.Errorf("no place matches %q. Check the spelling, or try a larger town nearby", text)
}

// names returns the first n distinct names.
func names(places []Place, n int) (all []string) {
	for _, p := range places {
		if name := p.String(); len(all) < n && !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}
