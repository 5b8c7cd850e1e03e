package home

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/search/lookup"
)

// Wanted is a name, and what it is wanted for.
type Wanted struct {
	Name string
	// Suits is 0 for an entity that is of no use here. Of two that fit the name equally, the greater is taken.
	Suits func(ha.State) int
	// Opens, if set, says whether the entity would be unlocked or opened, so that there must be no doubt.
	Opens func(ha.State) bool
	// Placed says that Suits keeps to a room, as if the name had said it.
	Placed  bool
	Changes bool
}

// Found is what a name means.
type Found struct {
	States []ha.State
	// Together says that the name is one for several things, such as "kitchen lights". Some of them may be hidden.
	Together bool
}

// EntityOf returns the one entity with an id or a name. If domains are given, it is of one of them.
func (v *View) EntityOf(ctx context.Context, name string, domains ...string) (ha.State, error) {
	return v.one(ctx, Wanted{Name: name}, domains)
}

// ToOverwrite is EntityOf for something that will be lost, so that no doubt may be left.
func (v *View) ToOverwrite(ctx context.Context, name string, domains ...string) (ha.State, error) {
	return v.one(ctx, Wanted{Name: name, Changes: true, Opens: func(ha.State) bool { return true }}, domains)
}

func (v *View) one(ctx context.Context, w Wanted, domains []string) (ha.State, error) {
	w.Suits = OfDomains(domains...)
	found, err := v.Find(ctx, w)
	if err != nil {
		return ha.State{}, err
	}
	states := v.permitted(found.States)
	if len(states) > 1 {
		return ha.State{}, v.ambiguous(w.Name, states)
	}
	if w.Suits(states[0]) == 0 {
		return ha.State{}, fmt.Errorf("%s is no %s; search_entities with domain=%[2]s finds one", states[0].ID, domains[0])
	}
	return states[0], nil
}

// OfDomains is a Suits for the entities of some domains, or of any if none is given.
func OfDomains(domains ...string) func(ha.State) int {
	return func(s ha.State) int {
		if Passes(domains, ha.Domain(s.ID)) {
			return 1
		}
		return 0
	}
}

// LookUp is EntityOf for each of names.
func (v *View) LookUp(ctx context.Context, names []string) (states []ha.State, err error) {
	states = make([]ha.State, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		states[i], err = v.EntityOf(ctx, names[i])
	}
	return states, err
}

// Find returns what an id or a name means, and notes what a name was taken for. An id is returned whether it suits or not.
//
// Hidden entities take part, so that a policy never makes a name mean a device that fits it less well.
func (v *View) Find(ctx context.Context, w Wanted) (Found, error) {
	s, isKnown, err := v.byID(ctx, w.Name)
	if err != nil || isKnown {
		return Found{States: []ha.State{s}}, err
	}
	name := v.read(w.Name)
	candidates := v.candidates(ctx, name, w)
	found := Found{States: name.together(candidates, w.Placed)}
	found.Together = len(found.States) > 1
	if len(found.States) == 0 {
		found.States = v.best(candidates, name.domain)
	}
	shown := v.permitted(found.States)
	switch {
	case len(shown) == 0:
		return Found{}, v.missing(w.Name)
	case len(shown) > 1 && !found.Together:
		return Found{}, v.ambiguous(w.Name, shown)
	case w.Opens != nil && slices.ContainsFunc(found.States, w.Opens) && !isCertain(candidates):
		return Found{}, fmt.Errorf("%.100q is not enough to be sure of what is meant; ask, and give the whole name or the id: %s",
			w.Name, v.list(v.permitted(statesOf(candidates))))
	}
	v.Notes.Addf("%.100q was taken as %s.", w.Name, v.list(shown))
	return found, nil
}

// Described returns every visible entity that a name could mean, for a question that can be answered for them all.
func (v *View) Described(ctx context.Context, text string) []ha.State {
	if s, found := v.Get(normalID(text)); found {
		return v.permitted([]ha.State{s})
	}
	candidates := v.candidates(ctx, v.read(text), Wanted{Suits: OfDomains()})
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.fit, a.fit) })
	return v.permitted(statesOf(candidates))
}

// best returns the visible candidates that fit best, and that nothing else tells apart.
func (v *View) best(candidates []candidate, domain string) []ha.State {
	candidates = greatest(candidates, func(c candidate) int { return int(c.fit) })
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !v.Policy.Permits(c.ID) })
	candidates = greatest(candidates, func(c candidate) int { return c.suits })
	for _, isBetter := range []func(candidate) bool{
		func(c candidate) bool { return ha.Domain(c.ID) == domain },
		func(c candidate) bool { return c.isPrimary },
	} {
		if slices.ContainsFunc(candidates, isBetter) {
			candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !isBetter(c) })
		}
	}
	return statesOf(candidates)
}

func greatest(candidates []candidate, score func(candidate) int) []candidate {
	most := 0
	for _, c := range candidates {
		most = max(most, score(c))
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return score(c) < most })
}

// isCertain reports whether one device has just that name, or else is the only one that the words describe.
func isCertain(candidates []candidate) bool {
	best := greatest(candidates, func(c candidate) int { return int(c.fit) })
	return len(best) == 1 && (best[0].fit == exact || best[0].fit >= described && len(candidates) == 1)
}

func statesOf(candidates []candidate) (states []ha.State) {
	for _, c := range candidates {
		states = append(states, c.State)
	}
	return states
}

func (v *View) permitted(states []ha.State) []ha.State {
	return slices.DeleteFunc(slices.Clone(states), func(s ha.State) bool { return !v.Policy.Permits(s.ID) })
}

func (v *View) ambiguous(name string, states []ha.State) error {
	return fmt.Errorf("%.100q could be any of: %s; ask which is meant", name, v.list(states))
}

// list words entities so that they can be told apart, and asked for again.
func (v *View) list(states []ha.State) string {
	return lookup.Kind[ha.State]{Label: func(s ha.State) string {
		return fmt.Sprintf("%s %q", s.ID, v.Label(s, v.entries[s.ID]))
	}}.List(states)
}

// Label is an entity's name, with its kind and its room unless the name says them. It can be given back as a name.
func (v *View) Label(s ha.State, entry ha.Entry) string {
	name := nameOf(s)
	more := []string{kindOf(s)}
	if entry.Area != nil {
		more = append(more, entry.Area.Name)
	}
	more = slices.DeleteFunc(more, func(text string) bool { return v.parse(text).Without(v.parse(name)).Len() == 0 })
	if len(more) == 0 {
		return name
	}
	return name + " (" + strings.Join(more, ", ") + ")"
}

func nameOf(s ha.State) string {
	_, unnamed, _ := strings.Cut(s.ID, ".")
	return cmp.Or(s.Name(), unnamed)
}
