package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/mcps/mcps/internal/search/rank"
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
	start := min(sel.Offset, math.MaxInt32)
	first, end := start, start+sel.Limit
	reranks := s.reranker != nil && start < shortlist
	if reranks {
		first, end = 0, max(end, shortlist)
	}
	depth := end
	nearest := s.nearest(ctx, query, scope, &f)
	if len(nearest) > 0 {
		depth = math.MaxInt // fusion needs the score by words of each of them
	}
	var best []scored
	err = s.index.Search(ctx, query, scope, depth, func(c *journal.Catalogue, r search.Ranking) error {
		if len(nearest) > 0 {
			r.Best = fuse(c, r.Best, nearest)
			r.Total = len(r.Best)
		}
		f.Total = r.Total
		f.FilteredOut = r.FilteredOut
		if len(r.Guesses) > 0 {
			f.Notes = append(f.Notes, guessesNote(r.Guesses))
		}
		for _, match := range window(r.Best, first, end) {
			entry, err := c.Read(match.Key)
			if err != nil {
				return err
			}
			best = append(best, scored{Key: &entry, Score: match.Score})
		}
		return nil
	})
	// The reranker is slow, so it runs when the index and the journal are free again.
	if err == nil && reranks {
		s.rerank(ctx, query, window(best, 0, shortlist), &f)
	}
	for _, match := range window(best, start-first, start-first+sel.Limit) {
		f.Entries = append(f.Entries, *match.Key)
	}
	return f, cmp.Or(err, context.Cause(ctx))
}

type scored = rank.Match[*Entry]

// window is all[start:end], as far as there is one.
func window[T any](all []T, start, end int) []T { return all[min(start, len(all)):min(end, len(all))] }

func guessesNote(guesses []string) string {
	shown := strings.Join(guesses[:min(len(guesses), shownGuesses)], ", ")
	if more := len(guesses) - shownGuesses; more > 0 {
		shown += fmt.Sprintf(", and %d more", more)
	}
	return "Also searched for these near spellings: " + shown + "."
}
