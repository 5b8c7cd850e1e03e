package meteo

import (
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/mcps/mcps/internal/text/fold"
)

// The ways in which a qualifier can describe a place. A region beats a country,
// so "CA" is California before it is Canada.
const (
	outside = iota
	inDistrict
	inCountry
	inRegion
)

// An Area is a country, or a state or province of one, as codes.
type Area struct{ Country, Region string }

// Areas lists what the qualifiers may stand for, regions first.
func (q Query) Areas() []Area {
	var regions, countries []Area
	for _, qualifier := range q.Qualifiers {
		folded := fold.Text(qualifier)
		for area := range regionsCalled(folded) {
			regions = append(regions, area)
		}
		if code := countryCalled(folded); code != "" {
			countries = append(countries, Area{Country: code})
		}
	}
	return append(regions, countries...)
}

// namesArea reports whether folded text is a known region or country, or two as in "tx usa".
func namesArea(text string) bool {
	known := func(qualifier string) bool { return len(Query{Qualifiers: []string{qualifier}}.Areas()) > 0 }
	first, second, _ := strings.Cut(text, " ")
	return known(text) || known(first) && known(second)
}

// lies says how a folded qualifier describes p. It may name several areas in a
// row, as "tx usa" does.
func (p Place) lies(qualifier string) int {
	if fit := p.liesInOne(qualifier); fit != outside {
		return fit
	}
	for i := len(qualifier) - 1; i > 0; i-- {
		if qualifier[i] != ' ' {
			continue
		}
		if fit := p.liesInOne(qualifier[:i]); fit != outside {
			return min(fit, p.lies(qualifier[i+1:]))
		}
	}
	return outside
}

func (p Place) liesInOne(qualifier string) int {
	region := bare(fold.Text(p.Region))
	if region != "" && region == bare(qualifier) {
		return inRegion
	}
	for area, name := range regionsCalled(qualifier) {
		same := region == fold.Text(name) || region == fold.Text(area.Region) || region == "washington dc" && area.Region == "DC"
		if area.Country == p.Country && same {
			return inRegion
		}
	}
	switch {
	case isCountry(qualifier, p.Country):
		return inCountry
	case slices.ContainsFunc(p.Districts, func(district string) bool { return district != "" && fold.Text(district) == qualifier }):
		return inDistrict
	}
	return outside
}

// bare drops the words that say what kind of region a name belongs to.
func bare(region string) string {
	for _, kind := range []string{"state", "province", "prefecture", "region", "canton", "oblast"} {
		region = strings.TrimSuffix(strings.TrimPrefix(region, kind+" of "), " "+kind)
	}
	return region
}

// countryName returns the English name of a country, or else its code.
func countryName(code string) string {
	if country, err := language.ParseRegion(code); err == nil && country.IsCountry() {
		if name := display.English.Regions().Name(country); name != "" {
			return name
		}
	}
	return code
}

// isCountry reports whether a folded qualifier is a name or a code of a country.
func isCountry(qualifier, code string) bool {
	country, err := language.ParseRegion(code)
	if err != nil {
		return false
	}
	qualifier = strings.TrimPrefix(qualifier, "the ")
	return slices.Contains([]string{fold.Text(code), fold.Text(country.ISO3()), fold.Text(countryName(code))}, qualifier) ||
		strings.Contains(otherCountryNames, "|"+code+" "+qualifier+"|")
}

func countryCalled(qualifier string) string {
	for first := 'A'; first <= 'Z'; first++ {
		for second := 'A'; second <= 'Z'; second++ {
			code := string([]rune{first, second})
			country, err := language.ParseRegion(code)
			// Codes such as UK and DD are reserved or withdrawn.
			if err == nil && code != "UK" && country.IsCountry() && country.Canonicalize() == country && isCountry(qualifier, code) {
				return code
			}
		}
	}
	return ""
}
