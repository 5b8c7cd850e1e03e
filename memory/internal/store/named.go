package store

// This file serves models that give a note's name, or a guess at it, where its id belongs.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/memory/internal/journal"
)

// idFor returns the id of the only current note that has a name, and a sentence that says so. An id stays as it is.
func (s *Store) idFor(c *journal.Catalogue, idOrName string) (id, note string) {
	if c.Find(s.key(idOrName)) != nil {
		return idOrName, ""
	}
	wanted := looseName(idOrName)
	var named []*journal.Slot
	for _, slot := range c.Slots {
		if s.isCurrent(slot) && looseName(slot.Name) == wanted {
			named = append(named, slot)
		}
	}
	if len(named) != 1 {
		return idOrName, ""
	}
	return named[0].ID, fmt.Sprintf("The note was found by its name, %.100q.", named[0].Name)
}

// looseName ignores letter case, and the hyphens or underscores with which a model makes a name look like an id.
func looseName(name string) string {
	separates := func(r rune) bool { return r == '-' || r == '_' || unicode.IsSpace(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), separates), " ")
}

func (s *Store) isCurrent(slot *journal.Slot) bool {
	return !slot.Removed && slot.Namespace == s.namespace && slot.Successor == nil
}

// unknownID names the notes that share most words with what was given as an id.
func (s *Store) unknownID(c *journal.Catalogue, id string) error {
	wanted := words.NewSketch(id)
	likeness := map[*journal.Slot]float64{}
	var closest []*journal.Slot
	for _, slot := range c.Slots {
		if shared := wanted.Likeness(c.Words(slot)); shared > 0 && s.isCurrent(slot) {
			likeness[slot] = shared
			closest = append(closest, slot)
		}
	}
	slices.SortStableFunc(closest, func(a, b *journal.Slot) int { return cmp.Compare(likeness[b], likeness[a]) })
	var named []string
	for _, slot := range window(closest, 0, shownSimilar) {
		named = append(named, fmt.Sprintf("%s (%.100q)", slot.ID, slot.Name))
	}
	if len(named) == 0 {
		return fmt.Errorf("no memory has the id %.200q; search or list the memories to get an id", id)
	}
	return fmt.Errorf("no memory has the id %.200q; did you mean %s?", id, strings.Join(named, " or "))
}
