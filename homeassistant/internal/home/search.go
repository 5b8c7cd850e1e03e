package home

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/match"
)

// A searchIndex is kept for as long as the visible entities keep their names and places.
type searchIndex struct {
	sync.Mutex
	index    *match.Index
	names    []string  // of each item, as its state has it
	registry time.Time // when the one that it was made from was read
}

func (x *searchIndex) describes(states []ha.State, registry ha.Registry) bool {
	if x.index == nil || len(x.names) != len(states) || !x.registry.Equal(registry.Read) {
		return false
	}
	for i, s := range states {
		if item := &x.index.Items[i]; item.ID != s.ID || x.names[i] != s.Name() || item.Class != s.Text("device_class") {
			return false
		}
	}
	return true
}

// Search ranks some of the visible entities, given in order of id. If all that fit best are among the others, better is one of those.
func (v *View) Search(request string, registry ha.Registry, some []ha.State) (result match.Result[ha.State], better ha.State) {
	visible := v.All
	if v.Policy.Active() {
		visible = v.Visible()
	}
	x := &v.search
	x.Lock()
	defer x.Unlock()
	if !x.describes(visible, registry) {
		items := make([]match.Item, len(visible))
		x.names = make([]string, len(visible))
		for i, s := range visible {
			items[i] = searchItem(s, registry.Entries[s.ID])
			x.names[i] = s.Name()
		}
		x.index = match.NewIndex(items)
		x.registry = registry.Read
	}
	kept := make([]bool, len(visible))
	next := 0
	for i, s := range visible {
		x.index.Items[i].State = wordFor(s, s.State)
		if next < len(some) && some[next].ID == s.ID {
			kept[i] = true
			next++
		}
	}
	unfiltered := x.index.Search(request, nil)
	if len(some) == len(visible) {
		return match.Pick(unfiltered, visible), better
	}
	if best := unfiltered.Found[:unfiltered.Equal]; len(best) > 0 && !slices.ContainsFunc(best, func(i int) bool { return kept[i] }) {
		better = visible[best[0]]
	}
	return match.Pick(x.index.Search(request, kept), visible), better
}

func searchItem(s ha.State, entry ha.Entry) match.Item {
	domain, unnamed, _ := strings.Cut(s.ID, ".")
	item := match.Item{
		Names:    append([]string{cmp.Or(s.Name(), unnamed)}, entry.Aliases...),
		Kind:     domain,
		Class:    s.Text("device_class"),
		Indirect: domain == "automation" || domain == "script",
		ID:       s.ID,
		State:    s.State,
	}
	for _, t := range entry.Targets() {
		item.Places = append(item.Places, t.Names()...)
	}
	return item
}
