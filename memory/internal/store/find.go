package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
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
	Memory                // empty until it is read
	slot    *journal.Slot // valid only while the catalogue is
	made    journal.Age
	byWords float64
}

type scored = rank.Match[*hit]

// Search returns the entries that best match a query.
func (s *Store) Search(ctx context.Context, query string, sel Selection) (f Found, err error) {
	if err := field.Required("query", query, maxQuery); err != nil {
		return f, err
	}
	// An empty store is not worth an index or a request.
	if !s.hasNotes.Load() {
		err = s.view(ctx, func(c *journal.Catalogue) error {
			s.hasNotes.Store(c.Totals(s.namespace).Entries > 0)
			return nil
		})
		if err != nil || !s.hasNotes.Load() {
			return f, err
		}
	}
	start := min(sel.Offset, math.MaxInt32)
	first, end := start, start+sel.Limit
	// Every page that overlaps the shortlist orders all of it, so that pages agree.
	reorders := start < shortlist
	if reorders {
		first, end = 0, max(end, shortlist)
	}
	page := func(best []scored) []scored { return window(best, start-first, start-first+sel.Limit) }
	best, err := s.best(ctx, query, s.scope(sel), first, end, &f, func(best []scored) []scored {
		if s.meaning != nil {
			return best
		}
		// Without a model the order needs no text, so only the page is read.
		if reorders {
			s.newerFirst(window(best, 0, shortlist))
		}
		return page(best)
	})
	if err != nil {
		return Found{}, err
	}
	if reorders && s.meaning != nil {
		// The reranker is slow, so it runs when the index and the journal are free again.
		s.rerank(ctx, query, window(best, 0, shortlist), &f)
		s.newerFirst(window(best, 0, shortlist))
	}
	for _, match := range page(best) {
		f.Memories = append(f.Memories, match.Key.Memory)
	}
	return f, context.Cause(ctx)
}

// best returns the hits from first up to end, by words and meaning, and puts the counts and notes in f.
// It reads the memories of those that wanted picks.
func (s *Store) best(
	ctx context.Context, query string, scope journal.Scope, first, end int, f *Found, wanted func([]scored) []scored,
) (best []scored, err error) {
	depth := end
	nearest := s.nearest(ctx, query, scope, f)
	if len(nearest) > 0 {
		depth = math.MaxInt // fusion needs the score by words of each of them
	}
	err = s.index.Search(ctx, query, scope, depth, func(c *journal.Catalogue, r search.Ranking) (err error) {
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
			hits[match.Key] = &hit{slot: match.Key, made: match.Key.Age()}
			best = append(best, scored{Key: hits[match.Key], Score: match.Score})
		}
		for _, match := range r.Best {
			if h := hits[match.Key]; h != nil {
				h.byWords = match.Score
			}
		}
		for _, match := range wanted(best) {
			match.Key.Memory, err = read(c, match.Key.slot)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return best, err
}

// newerFirst puts before each memory the newest one whose words match the query as well. Exact ties are in that
// order already, but two versions of a fact seldom tie exactly. Only one moves up for each, or a chain of
// near ties could carry the best memory off the page.
func (s *Store) newerFirst(best []scored) {
	for i := 0; i < len(best); i++ {
		newest := i
		for j := i + 1; j < len(best); j++ {
			if best[j].Key.made.Compare(best[newest].Key.made) > 0 && s.fitEqually(best[i].Key, best[j].Key) {
				newest = j
			}
		}
		if newest > i {
			moved := best[newest]
			copy(best[i+1:], best[i:newest])
			best[i] = moved
			i++
		}
	}
}

func (s *Store) fitEqually(a, b *hit) bool {
	if a.byWords == 0 || math.Abs(a.byWords-b.byWords) > equalWithin*max(a.byWords, b.byWords) {
		return false
	}
	// A model can tell such memories apart, unless they say much the same.
	return s.meaning == nil || alike.Close(words.NewSketch(a.Name, a.Content), words.NewSketch(b.Name, b.Content))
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
