package lookup_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestFits(t *testing.T) {
	for _, c := range []struct {
		asked, name string
		want        lookup.Fit
	}{
		{"cafe lights", "Café  Lights!", lookup.Exact},
		{"the light in my kitchen", "Kitchen lights", lookup.Same},
		{"bed room", "Bedroom", lookup.Same},
		{"juggler", "Hire a juggler", lookup.Part},
		{"desk lamp upstairs", "Desk lamp", lookup.Around},
		{"kitchn light", "Kitchen light", lookup.Near},
		{"hang posters", "Print the posters", lookup.None},
		{"Alien 3", "Alien", lookup.None},
		{"lamp 1 2", "lamp 12", lookup.None},
		{"厨房", "厨房的灯", lookup.Part},
		{"?", "Lamp", lookup.None},
	} {
		if got := lookup.Parse(c.asked).Fit(lookup.Parse(c.name)); got != c.want {
			t.Errorf("%q fits %q as %d, not %d", c.asked, c.name, got, c.want)
		}
	}
}

var tasks = lookup.Kind[string]{Noun: "task", Names: func(s string) []string { return []string{s} }, Label: strconv.Quote}

func TestOnlyOneClearFitIsUsed(t *testing.T) {
	all := []string{"Print the posters", "Hang the posters", "Hire a juggler"}
	found, sentence, err := tasks.One("printing posters", all, lookup.Same)
	servetest.Must(t, err)
	servetest.Equal(t, []string{found, sentence}, []string{all[0], `"printing posters" was taken as "Print the posters".`})
	for asked, want := range map[string]string{"posters": "did you mean", "venue": `there are: "Print the posters"`} {
		_, _, err = tasks.One(asked, all, lookup.Same)
		servetest.Contains(t, fmt.Sprint(err), want)
	}
	_, _, err = tasks.One("posters", all, lookup.Part)
	servetest.Contains(t, fmt.Sprint(err), `any of: "Print the posters", "Hang the posters"`)
}

func TestAThingsOwnNameIsAmongTheBest(t *testing.T) {
	names := rapid.SliceOfN(rapid.StringMatching(`[a-cé1]{1,4}( [A-C2]{1,3}| the)?`), 1, 8)
	servetest.Property(t, func(r *rapid.T) {
		all := names.Draw(r, "names")
		if best, fit := tasks.Best(strings.ToUpper(all[0]), all); fit != lookup.Exact || best[0] != all[0] {
			r.Fatalf("%q gave %q", all[0], best)
		}
	})
}

func FuzzFit(f *testing.F) {
	f.Add("the Kitchen-light 2", "kitchen.light_2")
	f.Fuzz(func(t *testing.T, a, b string) {
		there, back := lookup.Parse(a).Fit(lookup.Parse(b)), lookup.Parse(b).Fit(lookup.Parse(a))
		if (there >= lookup.Same) != (back >= lookup.Same) {
			t.Errorf("%q and %q fit as %d and %d", a, b, there, back)
		}
	})
}
