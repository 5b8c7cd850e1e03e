package rank

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func search(query string, names ...string) []string {
	found, _ := Search(query, names, func(name string) []Field { return []Field{{name, 1}} })
	return found
}

func TestSearch(t *testing.T) {
	names := []string{"Living room light strip", "Living Room Light", "Night mode", "Küche Decke", "客厅灯", "Plug 12", "Plug 1", "Door battery"}
	for query, want := range map[string][]string{
		"the lights in my livingroom": {names[1], names[0]}, "ligth": {names[1], names[0]}, "light": {names[1], names[0]},
		"please dim the kuche to 12%": {names[3]}, "night mode": {names[2]},
		"KUCHE": {names[3]}, "kueche": {names[3]}, "灯": {names[4]}, "plug 1": {names[6]}, "batteries": {names[7]}, "zebra": nil, "?": nil,
	} {
		servetest.Equal(t, search(query, names...), want)
	}
}

func TestWeatherWithNoPlaceMeansOutdoors(t *testing.T) {
	names := []string{"Cold water", "Bedroom temperature", "Garden shed temperature", "Bedroom humidity", "Outside humidity", "Outside light"}
	for query, want := range map[string]string{
		"how cold did it get last night": names[2], "how hot has it been this week": names[2], "what is the temperature right now": names[2],
		"is it humid today": names[4], "how cold did the bedroom get": names[1], "cold": names[0], "temperature": names[1],
		"set the temperature to 21°": names[1],
	} {
		servetest.Equal(t, []string{query, search(query, names...)[0]}, []string{query, want})
	}
	servetest.Equal(t, search("how warm is it", names[:2]...), names[1:2])
}

func TestANameIsFoundByItsWordsInAnyOrder(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`[a-eé]{1,6}( [a-e1]{1,6}){0,3}`), 1, 20).Draw(t, "names")
		query := strings.Join(rapid.Permutation(strings.Fields(names[0])).Draw(t, "words"), " ")
		if found := search(query, names...); !slices.Contains(found, names[0]) || !slices.Equal(found, search(names[0], names...)) {
			t.Fatalf("%q found %q", query, found)
		}
	})
}

func FuzzSearch(f *testing.F) {
	f.Add("Küche.light_2")
	f.Fuzz(func(t *testing.T, name string) {
		if len(split(name)) > 0 && len(search(name, name)) != 1 {
			t.Errorf("%q does not find itself", name)
		}
	})
}
