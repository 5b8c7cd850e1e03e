package home

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/fold"
)

// CountEntities says how many visible entities each area, floor and label has.
func (v *View) CountEntities(registry ha.Registry) map[*ha.Target]int {
	counts := map[*ha.Target]int{}
	for _, s := range v.Visible() {
		for _, t := range registry.Entries[s.ID].Targets() {
			counts[t]++
		}
	}
	return counts
}

// Shown leaves out the targets in which a policy permits nothing.
func (v *View) Shown(all []*ha.Target, counts map[*ha.Target]int) []*ha.Target {
	return slices.DeleteFunc(slices.Clone(all), func(t *ha.Target) bool { return v.Policy.Active() && counts[t] == 0 })
}

// A NamedTarget is a target as a model gave it: a key such as area_id, and an id, a name or an alias.
type NamedTarget struct{ Key, Name string }

func (n NamedTarget) kind() string { return strings.TrimSuffix(n.Key, "_id") }

// FindTarget never guesses, since a call may act on its answer. A floor may be given in place of an area.
func (v *View) FindTarget(registry ha.Registry, wanted NamedTarget) (*ha.Target, error) {
	all := map[string][]*ha.Target{
		ha.AreaKey:  slices.Concat(registry.Areas, registry.Floors),
		ha.FloorKey: registry.Floors,
		ha.LabelKey: registry.Labels,
	}[wanted.Key]
	// Hidden targets take part, so that a policy never makes a name mean another one.
	found := named(all, wanted.Name)
	if len(found) == 0 { // as in "the kitchen"
		if alike, fit := (lookup.Kind[*ha.Target]{Names: (*ha.Target).Names}).Best(wanted.Name, all); fit >= lookup.Same {
			found = alike
		}
	}
	counts := v.CountEntities(registry)
	shown := v.Shown(found, counts)
	if len(found) == 1 && len(shown) == 1 {
		return found[0], nil
	}
	name := clip.Abbreviate(wanted.Name, 100)
	if len(shown) > 0 {
		return nil, fmt.Errorf("%q is the name of more than one %s%s", name, wanted.kind(), DidYouMean(suggest(shown), "list_areas"))
	}
	similar := match.Search(wanted.Name, v.Shown(all, counts), func(t *ha.Target) match.Item { return match.Item{Names: t.Names()} })
	return nil, fmt.Errorf("there is no %s %q%s", wanted.kind(), name, DidYouMean(suggest(similar.Found), "list_areas"))
}

// named returns the targets that answer to a name in the most exact way that any does. An area comes before a floor.
func named(all []*ha.Target, name string) (found []*ha.Target) {
	loose := func(s string) string { return strings.ReplaceAll(fold.Text(s), " ", "") }
	isName := func(s string) bool { return loose(name) != "" && loose(s) == loose(name) }
	for _, fits := range []func(*ha.Target) bool{
		func(t *ha.Target) bool { return t.ID == name },
		func(t *ha.Target) bool { return strings.EqualFold(t.Name, name) },
		func(t *ha.Target) bool { return isName(t.Name) || isName(t.ID) },
		func(t *ha.Target) bool { return slices.ContainsFunc(t.Aliases, isName) },
	} {
		for _, t := range all {
			if fits(t) && (len(found) == 0 || found[0].Key == t.Key) {
				found = append(found, t)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func suggest(targets []*ha.Target) (names []string) {
	for _, t := range targets[:min(len(targets), suggestions)] {
		if strings.Contains(t.Name, ",") { // call_service would read it as two
			names = append(names, t.ID)
		} else {
			names = append(names, t.Name)
		}
	}
	return names
}
