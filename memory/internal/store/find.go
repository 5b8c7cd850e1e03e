package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/memory/internal/alike"
	"github.com/mcps/mcps/memory/internal/journal"
	"github.com/mcps/mcps/memory/internal/search"
)

const (
	maxQuery = 4000
	// shownGuesses is how many near spellings a note names.
	shownGuesses = 8
	// equalWithin is the share by which two scores can differ just because one note has a longer word. It was not tuned.
	equalWithin = 0.05
)

// A Selection is a page of the entries that have all of Tags, and were made from After on and earlier than Before.
type Selection struct {
	Tags          []string
	After, Before time.Time // zero for no bound
	Offset, Limit int
	NewestFirst   bool // for a list
	Superseded    bool // for a search; a list always has them
}

func (s *Store) scope(sel Selection) journal.Scope {
	return journal.Scope{Namespace: s.namespace, Tags: tidy(sel.Tags), After: sel.After, Before: sel.Before, Superseded: sel.Superseded}
}

// Found is the answer to a list or a search.
type Found struct {
	Memories    []Memory
	Total       int
	FilteredOut int // by tags or dates
	Notes       []string
}

// List returns memories without their content, by the date of their making.
func (s *Store) List(ctx context.Context, sel Selection) (f Found, err error) {
	scope := s.scope(sel)
	err = s.view(ctx, func(c *journal.Catalogue) error {
		slots := slices.DeleteFunc(slices.Clone(c.Slots), func(slot *journal.Slot) bool { return !scope.Holds(slot) })
		slices.SortFunc(slots, journal.OldestFirst)
		if sel.NewestFirst {
			slices.Reverse(slots)
		}
		f.Total = len(slots)
		f.FilteredOut = c.Totals(s.namespace).Entries - f.Total
		for _, slot := range window(window(slots, sel.Offset, len(slots)), 0, sel.Limit) {
			m := Memory{Entry: Entry{ID: slot.ID, Name: slot.Name, Tags: slot.Tags, CreatedAt: slot.CreatedAt, Author: slot.Author}}
			if slot.Successor != nil {
				m.SupersededBy = slot.Successor.ID
			}
			f.Memories = append(f.Memories, m)
		}
		return nil
	})
	return f, err
}

// A hit is a memory that a search has found.
type hit struct {
	Memory
	slot    journal.Slot // a copy, which outlasts the catalogue
	byWords float64
}

type scored = rank.Match[*hit]

// Search returns the entries that best match a query.
func (s *Store) Search(ctx context.Context, query string, sel Selection) (f Found, err error) {
	if err := field.Required("query", query, maxQuery); err != nil {
		return f, err
	}
	// An empty store is not worth an index or a request.
	empty := true
	err = s.view(ctx, func(c *journal.Catalogue) error {
		empty = c.Totals(s.namespace).Entries == 0
		return nil
	})
	if err != nil || empty {
		return f, err
	}
	start := min(sel.Offset, math.MaxInt32)
	first, end := start, start+sel.Limit
	// Every page that overlaps the shortlist orders all of it, so that pages agree.
	reorders := start < shortlist
	if reorders {
		first, end = 0, max(end, shortlist)
	}
	best, err := s.best(ctx, query, s.scope(sel), first, end, &f)
	if err != nil {
		return Found{}, err
	}
	if reorders {
		// The reranker is slow, so it runs when the index and the journal are free again.
		s.rerank(ctx, query, window(best, 0, shortlist), &f)
		s.newerFirst(window(best, 0, shortlist))
	}
	for _, match := range window(best, start-first, start-first+sel.Limit) {
		f.Memories = append(f.Memories, match.Key.Memory)
	}
	return f, context.Cause(ctx)
}

// best returns the hits from first up to end, by words and meaning, and puts the counts and notes in f.
func (s *Store) best(ctx context.Context, query string, scope journal.Scope, first, end int, f *Found) (best []scored, err error) {
	depth := end
	nearest := s.nearest(ctx, query, scope, f)
	if len(nearest) > 0 {
		depth = math.MaxInt // fusion needs the score by words of each of them
	}
	err = s.index.Search(ctx, query, scope, depth, func(c *journal.Catalogue, r search.Ranking) error {
		all := r.Best
		f.Total = r.Total
		if len(nearest) > 0 {
			all = fuse(c, scope, r.Best, nearest)
			f.Total = len(all)
		}
		f.FilteredOut = r.FilteredOut
		f.Notes = append(f.Notes, remarks(r)...)
		hits := map[*journal.Slot]*hit{}
		for _, match := range window(all, first, end) {
			m, err := read(c, match.Key)
			if err != nil {
				return err
			}
			hits[match.Key] = &hit{Memory: m, slot: *match.Key}
			best = append(best, scored{Key: hits[match.Key], Score: match.Score})
		}
		for _, match := range r.Best {
			if h := hits[match.Key]; h != nil {
				h.byWords = match.Score
			}
		}
		return nil
	})
	return best, err
}

// newerFirst swaps memories whose words match a query equally well, so that the newer comes first.
// Exact ties are in that order already, but two versions of a fact seldom tie exactly.
func (s *Store) newerFirst(best []scored) {
	for i := range best {
		for j := i + 1; j < len(best); j++ {
			a, b := best[i].Key, best[j].Key
			equal := a.byWords > 0 && math.Abs(a.byWords-b.byWords) <= equalWithin*max(a.byWords, b.byWords)
			if !equal || journal.OldestFirst(&a.slot, &b.slot) > 0 {
				continue
			}
			// A model can tell such memories apart, unless they say much the same.
			if s.meaning == nil || alike.Close(&a.slot, &b.slot) {
				best[i], best[j] = best[j], best[i]
			}
		}
	}
}

// window is all[start:end], as far as there is one.
func window[T any](all []T, start, end int) []T { return all[min(start, len(all)):min(end, len(all))] }

func remarks(r search.Ranking) (notes []string) {
	if len(r.Guesses) > 0 {
		notes = append(notes, "Also searched for these near spellings: "+some(r.Guesses, shownGuesses)+".")
	}
	if r.Superseded > 0 {
		notes = append(notes, fmt.Sprintf("Superseded matches, shown as the notes that replaced them: %d.", r.Superseded))
	}
	if r.Repeated > 0 {
		notes = append(notes, fmt.Sprintf("Identical copies left out: %d.", r.Repeated))
	}
	return notes
}
