package home

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/text/fold"
)

// A fit says how well a name fits an entity. In each, every word that was said is accounted for:
// "bedroom ceiling" is never the kitchen's Ceiling.
type fit int

const (
	none      fit = iota
	misspelt      // as loosely, but for slips of one letter
	loosely       // as described, with other words for its kind
	described     // each word is in its name, its room or its kind
	wholeName     // as described, and its whole name is among them
	sameWords     // the words of its name or of an alias, in any order and form
	bareID        // its id, without the domain
	exact         // its name, an alias or its label
)

type candidate struct {
	ha.State
	fit       fit
	suits     int
	isPrimary bool // it is neither hidden in Home Assistant, nor for configuration or diagnosis
	// isPlural says that the name has its kind in the plural, and inPlace that the name has its room or floor.
	isPlural, inPlace bool
}

// A spokenName is a name as a model gave it.
type spokenName struct {
	text   string
	domain string // what stood before a dot, as in a made-up id
	whole  lookup.Name
	words  lookup.Name // without "all"
	isAll  bool
	said   []string
}

func (v *View) read(text string) spokenName {
	name := spokenName{text: strings.TrimSpace(text)}
	domain, rest, _ := strings.Cut(strings.ToLower(name.text), ".")
	if rest != "" && rest[0] != ' ' && domain != "" && strings.Trim(domain, "abcdefghijklmnopqrstuvwxyz_") == "" {
		name.domain = domain
		name.text = rest
	}
	name.whole = lookup.Parse(name.text)
	name.words = name.whole.Without(v.parse("all every both"))
	name.isAll = name.words.Len() < name.whole.Len()
	name.said = strings.Fields(fold.Text(name.text))
	return name
}

// together returns the entities of a name such as "all lights" or "the kitchen lights", or none for another kind of name.
func (name spokenName) together(candidates []candidate, placed bool) []ha.State {
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c.fit >= bareID }) {
		return nil
	}
	members := greatest(candidates, func(c candidate) int { return int(min(c.fit, described)) })
	return statesOf(slices.DeleteFunc(members, func(c candidate) bool {
		return !c.isPrimary || !name.isAll && (!c.isPlural || !c.inPlace && !placed)
	}))
}

// candidates returns the entities, hidden or not, that suit and that the name fits at all.
func (v *View) candidates(ctx context.Context, name spokenName, w Wanted) (found []candidate) {
	registry, _ := v.HA.Registry(ctx, false) // names alone are worth trying
	v.entries = registry.Entries
	var others []description
	for _, s := range v.All {
		d := v.describe(s, w.Suits(s))
		others = append(others, d)
		if d.suits == 0 {
			continue
		}
		d.fit = v.fit(name, d)
		// The name of a script tells what it does to other things, so some of its words are no reason to run it.
		if d.fit >= wholeName || d.fit > none && (!w.Changes || !isIndirect(s)) {
			found = append(found, v.withNumber(name, d))
		}
	}
	// An id is copied or made up, not mistyped.
	if len(found) > 0 || name.domain != "" {
		return found
	}
	// A word that the home uses is no slip: "night" is not "light".
	unknown := name.words
	for _, d := range others {
		unknown = unknown.Without(d.names...).Without(d.places...).Without(d.kind, d.otherKind)
	}
	for _, d := range others {
		if d.suits == 0 || unknown.Len() == 0 || isIndirect(d.State) {
			continue
		}
		all := lookup.Join(slices.Concat(d.names, d.places, []lookup.Name{d.kind, d.otherKind})...)
		if name.words.Without(unknown, all).Len() == 0 && unknown.Misspells(all) {
			d.fit = misspelt
			found = append(found, v.withNumber(name, d))
		}
	}
	return found
}

// A description is all the words by which an entity is known.
type description struct {
	candidate
	names, places   []lookup.Name
	kind, otherKind lookup.Name
}

func (v *View) describe(s ha.State, suits int) description {
	entry := v.entries[s.ID]
	d := description{candidate: candidate{State: s, suits: suits, isPrimary: !entry.Hidden && !entry.Secondary}}
	for _, name := range append([]string{nameOf(s)}, entry.Aliases...) {
		d.names = append(d.names, v.parse(name))
	}
	for _, place := range entry.Targets() {
		if place.Key != ha.LabelKey {
			for _, name := range place.Names() {
				d.places = append(d.places, v.parse(name))
			}
		}
	}
	d.kind = v.parse(kindWords(s))
	d.otherKind = v.parse(otherKindWords(s))
	return d
}

func (v *View) fit(name spokenName, d description) fit {
	own := lookup.None
	for _, known := range d.names {
		own = max(own, name.whole.Fit(known))
	}
	_, id, _ := strings.Cut(d.ID, ".")
	switch {
	case own == lookup.Exact, own != lookup.None && strings.EqualFold(name.text, v.Label(d.State, v.entries[d.ID])):
		return exact
	case strings.EqualFold(name.text, id):
		return bareID
	case own == lookup.Same:
		return sameWords
	case name.words.Len() == 0:
		return none
	}
	best := none
	for _, known := range d.names {
		rest := name.words.Without(known, d.kind).Without(d.places...)
		switch {
		case rest.Len() == 0 && known.Len() > 0 && known.Without(name.words).Len() == 0:
			return wholeName
		case rest.Len() == 0:
			best = described
		case rest.Without(d.otherKind).Len() == 0:
			best = max(best, loosely)
		}
	}
	return best
}

// withNumber adds what tells "the kitchen lights" from "the kitchen light" and from "the lights".
func (v *View) withNumber(name spokenName, d description) candidate {
	kinds := strings.Fields(kindWords(d.State) + " " + otherKindWords(d.State))
	d.isPlural = slices.ContainsFunc(kinds, func(kind string) bool {
		return slices.Contains(name.said, kind+"s") || slices.Contains(name.said, kind+"es")
	})
	d.inPlace = slices.ContainsFunc(d.places, func(place lookup.Name) bool { return place.Len() > 0 && place.Without(name.words).Len() == 0 })
	return d.candidate
}

// maxParsed is how many of the home's names are kept taken apart.
const maxParsed = 100_000

type parsedNames struct {
	sync.Mutex
	byText map[string]lookup.Name
}

func (h *Home) parse(text string) lookup.Name {
	h.parsed.Lock()
	defer h.parsed.Unlock()
	name, known := h.parsed.byText[text]
	if !known {
		if h.parsed.byText == nil || len(h.parsed.byText) >= maxParsed {
			h.parsed.byText = map[string]lookup.Name{}
		}
		name = lookup.Parse(text)
		h.parsed.byText[text] = name
	}
	return name
}
