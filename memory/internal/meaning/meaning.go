// Package meaning ranks entries by how near their vectors are to a query's.
package meaning

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/embed"
	"github.com/mcps/mcps/internal/tool"
	"github.com/mcps/mcps/internal/web"
	"github.com/mcps/mcps/memory/internal/journal"
)

const (
	// maxText is the characters of a text that are embedded. Small models take 512 tokens.
	maxText   = 1500
	batchSize = 32
	// depth is how many of the nearest entries count as matches.
	depth = 50
	// catchUpTime is how long a search goes on embedding the entries that lack a vector.
	catchUpTime = 3 * time.Second
	// restTime is how long a service that timed out is left alone, so that not every call waits for it.
	restTime = 30 * time.Second
)

// An Index holds one model's vectors for the entries of a journal.
type Index struct {
	client  *embed.Client
	journal *journal.Journal
	cache   *cache

	mu       sync.Mutex
	resting  error
	restEnds time.Time
	refused  map[int64]bool // by rev
}

// New returns the index whose file is in folder. It touches nothing.
func New(folder string, j *journal.Journal, client *embed.Client) *Index {
	return &Index{client: client, journal: j, cache: newCache(folder, client.Model()), refused: map[int64]bool{}}
}

// Describe asks the service for a vector, for doctor.
func (x *Index) Describe(ctx context.Context) (string, error) {
	vectors, err := x.embed(ctx, "test")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s, with %d dimensions", x.client.Model(), len(vectors[0])), nil
}

func (x *Index) embed(ctx context.Context, texts ...string) ([]embed.Vector, error) {
	x.mu.Lock()
	resting, until := x.resting, x.restEnds
	x.mu.Unlock()
	if time.Now().Before(until) {
		return nil, resting
	}
	vectors, err := x.client.Embed(ctx, texts...)
	if web.Is(err, web.Timeout) {
		x.mu.Lock()
		x.resting, x.restEnds = err, time.Now().Add(restTime)
		x.mu.Unlock()
	}
	return vectors, err
}

// Learn stores the vectors of the given entries.
func (x *Index) Learn(ctx context.Context, keys ...journal.Key) error {
	var (
		revs  []int64
		texts []string
	)
	err := x.journal.View(ctx, func(c *journal.Catalogue) error {
		for _, key := range keys {
			if slot := c.Find(key); slot != nil {
				entry, err := c.Read(slot)
				if err != nil {
					return err
				}
				revs, texts = append(revs, slot.Rev), append(texts, tool.Abbreviate(entry.Name+"\n"+entry.Content, maxText))
			}
		}
		return nil
	})
	if err != nil || len(texts) == 0 {
		return err
	}
	vectors, err := x.embed(ctx, texts...)
	if err != nil {
		return err
	}
	return x.cache.put(ctx, revs, vectors)
}

// A candidate is an entry in the scope of a search.
type candidate struct {
	journal.Key
	rev        int64
	similarity float32
}

// Nearest returns the entries in scope that are nearest to the query, and how many have no vector yet.
func (x *Index) Nearest(ctx context.Context, query string, scope journal.Scope) (keys []journal.Key, lacking int, err error) {
	vectors, err := x.embed(ctx, tool.Abbreviate(query, maxText))
	if err != nil {
		return nil, 0, err
	}
	var all []candidate
	err = x.journal.View(ctx, func(c *journal.Catalogue) error {
		for _, slot := range slices.Backward(c.Slots) {
			if scope.Holds(slot) {
				all = append(all, candidate{Key: slot.Key, rev: slot.Rev})
			}
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	scored, missing := x.cache.compare(vectors[0], all)
	if len(missing) > 0 {
		x.catchUp(ctx, missing)
		var learnt []candidate
		learnt, missing = x.cache.compare(vectors[0], missing)
		scored = append(scored, learnt...)
	}
	slices.SortStableFunc(scored, func(a, b candidate) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, c := range scored[:min(depth, len(scored))] {
		if c.similarity > 0 {
			keys = append(keys, c.Key)
		}
	}
	return keys, len(missing), nil
}

// catchUp embeds entries for a while. One text that the service refuses must not
// hold up the others, so a batch that fails is tried one by one.
func (x *Index) catchUp(ctx context.Context, missing []candidate) {
	x.mu.Lock()
	missing = slices.DeleteFunc(slices.Clone(missing), func(c candidate) bool { return x.refused[c.rev] })
	x.mu.Unlock()
	for size, start := batchSize, time.Now(); len(missing) > 0 && time.Since(start) < catchUpTime; {
		var keys []journal.Key
		for _, c := range missing[:min(size, len(missing))] {
			keys = append(keys, c.Key)
		}
		err := x.Learn(ctx, keys...)
		switch status := web.Status(err); {
		case err == nil:
		case status != http.StatusBadRequest && status != http.StatusRequestEntityTooLarge && status != http.StatusInternalServerError:
			return
		case len(keys) > 1:
			size = 1
			continue
		default:
			x.mu.Lock()
			x.refused[missing[0].rev], size = true, batchSize
			x.mu.Unlock()
		}
		missing = missing[len(keys):]
	}
}
