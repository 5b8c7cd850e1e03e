package match

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func search(request string, names ...string) Result[string] {
	return Search(request, names, func(name string) Item { return Item{Names: []string{name}} })
}

func TestSearch(t *testing.T) {
	names := []string{
		"Living room light strip",
		"Living Room Light",
		"Night mode",
		"Küche Decke",
		"客厅灯",
		"Plug 12",
		"Plug 1",
		"Door battery",
	}
	lights := []string{names[1], names[0]}
	for request, want := range map[string][]string{
		"the lights in my livingroom": lights,
		"ligth":                       lights,
		"light":                       lights,
		"please dim the kuche to 12%": {names[3]},
		"night mode":                  {names[2]},
		"kueche":                      {names[3]},
		"灯":                           {names[4]},
		"plug 1":                      {names[6]},
		"batteries":                   {names[7]},
		"zebra":                       nil,
		"?":                           nil,
	} {
		t.Run(request, func(t *testing.T) { servetest.Equal(t, search(request, names...).Found, want) })
	}
}

func TestEveryWordOfANameCounts(t *testing.T) {
	for request, names := range map[string][2]string{
		"turn off the right lamp": {"Left lamp", "Right lamp"},
		"turn on the fan":         {"Turntable", "Fan"},
		"dim my lamp":             {"Your lamp", "My lamp"},
		"start dim 30%":           {"Dim 60%", "Dim 30%"},
		"room 2 lamp 1":           {"Room 1 lamp 2", "Room 2 lamp 1"},
		"关掉右边的台灯":                 {"左边台灯", "右边台灯"},
		"выключи правую лампу":    {"Левая лампа", "Правая лампа"},
	} {
		t.Run(request, func(t *testing.T) {
			result := search(request, names[:]...)
			servetest.Equal(t, result.Found[0], names[1])
			servetest.Equal(t, result.Equal, 1)
		})
	}
}

func TestThingsThatARequestDoesNotTellApartAreEqual(t *testing.T) {
	servetest.Equal(t, search("turn on the lamp", "Left lamp", "Big lamp on the desk", "Fan").Equal, 2)
	items := []Item{
		{Names: []string{"Lamp"}, Places: []string{"Office"}, State: "on"},
		{Names: []string{"Bedroom lamp"}, Places: []string{"Bedroom"}, State: "off"},
	}
	for request, want := range map[string]int{"turn off the lamp": 2, "lamp off": 2, "office lamp off": 1} {
		servetest.Equal(t, Search(request, items, func(i Item) Item { return i }).Equal, want)
	}
}

func TestADeviceComesBeforeItsSensors(t *testing.T) {
	items := []Item{{Names: []string{"Kettle power"}, Kind: "sensor", Class: "power"}, {Names: []string{"Kettle"}, Kind: "switch"}}
	for request, want := range map[string]int{"turn on the kettle": 1, "how much power does the kettle use": 0} {
		result := Search(request, items, func(i Item) Item { return i })
		servetest.Equal(t, result.Found[:result.Equal], items[want:want+1])
	}
}

func TestAVerbDoesNotOutweighAName(t *testing.T) {
	items := []Item{
		{Names: []string{"Turn off kitchen light"}, Kind: "automation", Indirect: true},
		{Names: []string{"Kitchen alarm clock"}, Kind: "automation", Indirect: true},
		{Names: []string{"TV plug"}, Kind: "switch"},
		{Names: []string{"TV"}, Kind: "media_player"},
		{Names: []string{"Kitchen"}, Kind: "light"},
	}
	for request, want := range map[string]int{
		"turn off the kitchen light":            4,
		"turn off the TV":                       3,
		"switch on the TV":                      3,
		"switch on the TV plug":                 2,
		"turn off the kitchen alarm clock":      1,
		"turn off the kitchen light automation": 0,
	} {
		t.Run(request, func(t *testing.T) {
			result := Search(request, items, func(i Item) Item { return i })
			servetest.Equal(t, result.Found[:result.Equal], items[want:want+1])
		})
	}
}

func TestANameIsFoundByItsWordsInAnyOrder(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`[a-eé]{1,6}( [a-e1]{1,6}){0,3}`), 1, 20).Draw(t, "names")
		request := strings.Join(rapid.Permutation(strings.Fields(names[0])).Draw(t, "words"), " ")
		if result := search(request, names...); !slices.Contains(result.Found, names[0]) || result.Partial {
			t.Fatalf("%q found %v", request, result)
		}
	})
}

func TestALongRequestIsCutAndSaysSo(t *testing.T) {
	servetest.Equal(t, search(strings.Repeat("lamp ", MaxWords), "Lamp").Cut, false)
	servetest.Equal(t, search(strings.Repeat("lamp ", MaxWords+1), "Lamp").Cut, true)
}

func FuzzSearch(f *testing.F) {
	f.Add("Küche.light_2")
	f.Fuzz(func(t *testing.T, name string) {
		if len(plainWords(name)) > 0 && len(search(name, name).Found) != 1 {
			t.Errorf("%q does not find itself", name)
		}
	})
}
