package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/memory/internal/journal"
)

const (
	maxSupersedes = 100
	// shownIDs is how many ids a note names.
	shownIDs = 5
)

// supersede adds ids to those that e replaces.
func (s *Store) supersede(c *journal.Catalogue, e *Entry, ids []string) (notes []string, _ error) {
	ids = tidy(ids)
	if len(ids) > maxSupersedes {
		return nil, fmt.Errorf(`"supersedes" has %d ids, and the limit is %d`, len(ids), maxSupersedes)
	}
	var twins, rivals []string
	for _, id := range ids {
		slot := c.Find(s.key(id))
		switch {
		case slot == nil:
			return nil, fmt.Errorf(`nothing was saved: "supersedes" has the id %.200q, which no memory has; search or list them to get an id`, id)
		case id == e.ID || c.Supersedes(slot, e.ID):
			return nil, fmt.Errorf(`nothing was saved: %q is this note or a later version of it, so it cannot be in "supersedes"`, id)
		case slot.Successor != nil:
			if current := currentOf(c, slot).ID; current != e.ID && !slices.Contains(ids, current) {
				rivals = append(rivals, current)
			}
			continue
		}
		// A search shows identical notes once, so the model cannot have named the others.
		for _, twin := range c.Twins(slot) {
			if twin.ID != e.ID && !slices.Contains(ids, twin.ID) && !c.Supersedes(twin, e.ID) {
				twins = append(twins, twin.ID)
			}
		}
	}
	e.Supersedes = field.Distinct(slices.Concat(e.Supersedes, ids, twins))
	if len(twins) > 0 {
		notes = append(notes, "Identical copies were superseded too: "+some(field.Distinct(twins), shownIDs)+".")
	}
	if len(rivals) > 0 {
		notes = append(notes, "A note in supersedes had been replaced already, and its successor stays current unless you supersede that too: "+
			some(field.Distinct(rivals), shownIDs)+".")
	}
	return notes, nil
}

func currentOf(c *journal.Catalogue, slot *journal.Slot) *journal.Slot {
	return c.StandIns(journal.Scope{}).Current(slot)
}

// outdated is the note on a superseded entry.
func outdated(c *journal.Catalogue, slot *journal.Slot) string {
	current := currentOf(c, slot)
	return fmt.Sprintf("This note is superseded. The current one is %s, %.100q.", current.ID, current.Name)
}

// survivors says which entries come to light when a slot's is removed.
func survivors(c *journal.Catalogue, slot *journal.Slot, supersedes []string) (notes []string) {
	if slot.Successor != nil {
		return nil
	}
	var revived, twins []string
	for _, id := range supersedes {
		if older := c.Find(journal.Key{Namespace: slot.Namespace, ID: id}); older != nil && c.Successors(older) == 1 {
			revived = append(revived, id)
		}
	}
	for _, twin := range c.Twins(slot) {
		twins = append(twins, twin.ID)
	}
	if len(revived) > 0 {
		notes = append(notes, "What it superseded is current again: "+some(revived, shownIDs)+".")
	}
	if len(twins) > 0 {
		notes = append(notes, "Identical copies remain: "+some(twins, shownIDs)+".")
	}
	return notes
}

// some lists the first names, and counts the rest.
func some(names []string, shown int) string {
	list := strings.Join(window(names, 0, shown), ", ")
	if more := len(names) - shown; more > 0 {
		list += fmt.Sprintf(", and %d more", more)
	}
	return list
}
