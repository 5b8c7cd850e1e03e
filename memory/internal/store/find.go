package store

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/memory/internal/journal"
	"github.com/mcps/mcps/memory/internal/search"
)

const (
	maxQuery = 4000
	// shownGuesses is how many near spellings a note names.
	shownGuesses = 8
)

// A Selection is a page of the entries that have all of Tags.
type Selection struct {
	Tags          []string
	Offset, Limit int
}

// Found is the answer to a list or a search.
type Found struct {
	Entries     []Entry
	Total       int
	FilteredOut int // entries that lack the tags
	Notes       []string
}

// List returns ids and names, oldest first.
func (s *Store) List(ctx context.Context, sel Selection) (f Found, err error) {
	scope := s.scope(sel.Tags)
	err = s.view(ctx, func(c *journal.Catalogue) error {
		for _, slot := range c.Slots {
			if !scope.Holds(slot) {
				continue
			}
			f.Total++
			if f.Total > sel.Offset && len(f.Entries) < sel.Limit {
				f.Entries = append(f.Entries, Entry{ID: slot.ID, Name: slot.Name})
			}
		}
		f.FilteredOut = c.Totals(s.namespace).Entries - f.Total
		return nil
	})
	return f, err
}

// Search returns the entries that best match a query.
func (s *Store) Search(ctx context.Context, query string, sel Selection) (f Found, err error) {
	if err := field.Required("query", query, maxQuery); err != nil {
		return f, err
	}
	// An empty store is not worth a folder, an index or a request.
	empty := true
	err = s.view(ctx, func(c *journal.Catalogue) error {
		empty = c.Totals(s.namespace).Entries == 0
		return nil
	})
	if err != nil || empty {
		return f, err
	}
	scope := s.scope(sel.Tags)
	depth := min(sel.Offset, math.MaxInt32) + sel.Limit
	nearest := s.nearest(ctx, query, scope, &f)
	if len(nearest) > 0 {
		depth = math.MaxInt // fusion needs the rank by words of each of them
	}
	err = s.index.Search(ctx, query, scope, depth, func(c *journal.Catalogue, r search.Ranking) error {
		if len(nearest) > 0 {
			r.Best = embed.Fuse(r.Best, slotsOf(c, nearest))
			r.Total = len(r.Best)
		}
		f.Total = r.Total
		f.FilteredOut = r.FilteredOut
		if len(r.Guesses) > 0 {
			f.Notes = append(f.Notes, guessesNote(r.Guesses))
		}
		page := r.Best[min(sel.Offset, len(r.Best)):]
		for _, slot := range page[:min(sel.Limit, len(page))] {
			entry, err := c.Read(slot)
			if err != nil {
				return err
			}
			f.Entries = append(f.Entries, entry)
		}
		return nil
	})
	return f, err
}

func guessesNote(guesses []string) string {
	shown := strings.Join(guesses[:min(len(guesses), shownGuesses)], ", ")
	if more := len(guesses) - shownGuesses; more > 0 {
		shown += fmt.Sprintf(", and %d more", more)
	}
	return "Also searched for these near spellings: " + shown + "."
}

// nearest ranks by meaning, and notes in f whatever kept it from that.
func (s *Store) nearest(ctx context.Context, query string, scope journal.Scope, f *Found) []journal.Key {
	if s.Meaning == nil {
		return nil
	}
	keys, lacking, err := s.Meaning.Nearest(ctx, query, scope)
	if err != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("Searched by words only, not by meaning: %v.", err))
	} else if lacking > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("Memories with no embedding yet, searched by words only: %d.", lacking))
	}
	return keys
}

func slotsOf(c *journal.Catalogue, keys []journal.Key) (slots []*journal.Slot) {
	for _, key := range keys {
		if slot := c.Find(key); slot != nil {
			slots = append(slots, slot)
		}
	}
	return slots
}
