package embed

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// maxText is the characters of a text that are embedded. Small models take 512 tokens.
	maxText   = 1500
	batchSize = 32
	// depth is how many of the nearest items count as matches.
	depth = 50
	// catchUpTime is how long a search goes on embedding the items that lack a vector.
	catchUpTime = 3 * time.Second
	// cooldown is how long a service that timed out is left alone, so that not every call waits for it.
	cooldown = 30 * time.Second
)

// An Item is something with a text.
type Item[Key any] struct {
	Key Key
	ID  int64 // of the text: it changes when that does
}

// A Source returns the present texts of the items that still exist, and those texts' ids.
type Source[Key any] func(context.Context, []Item[Key]) (ids []int64, texts []string, err error)

// A Store holds one model's vectors for the texts of a Source. Processes can share one.
type Store[Key any] struct {
	client *Client
	source Source[Key]
	cache  *cache

	mu       sync.Mutex
	timedOut error
	retryAt  time.Time
	refused  map[int64]bool
}

// NewStore returns the store whose file is in folder. It touches nothing.
func NewStore[Key any](folder string, client *Client, source Source[Key]) *Store[Key] {
	return &Store[Key]{client: client, source: source, cache: newCache(folder, client.Model()), refused: map[int64]bool{}}
}

// Describe asks the service for a vector, for doctor.
func (s *Store[Key]) Describe(ctx context.Context) (string, error) {
	vectors, err := s.embed(ctx, "test")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s, with %d dimensions", s.client.Model(), len(vectors[0])), nil
}

func (s *Store[Key]) embed(ctx context.Context, texts ...string) ([]Vector, error) {
	s.mu.Lock()
	timedOut, until := s.timedOut, s.retryAt
	s.mu.Unlock()
	if time.Now().Before(until) {
		return nil, timedOut
	}
	for i, text := range texts {
		texts[i] = tool.Abbreviate(text, maxText)
	}
	vectors, err := s.client.Embed(ctx, texts...)
	if httpclient.Is(err, httpclient.Timeout) {
		s.mu.Lock()
		s.timedOut = err
		s.retryAt = time.Now().Add(cooldown)
		s.mu.Unlock()
	}
	return vectors, err
}

// Put stores the vectors of a few items.
func (s *Store[Key]) Put(ctx context.Context, items ...Item[Key]) error {
	ids, texts, err := s.source(ctx, items)
	if err != nil || len(texts) == 0 {
		return err
	}
	vectors, err := s.embed(ctx, texts...)
	if err != nil {
		return err
	}
	return s.cache.put(ctx, ids, vectors)
}

// Missing returns the items that have no vector.
func (s *Store[Key]) Missing(all []Item[Key]) (missing []Item[Key]) {
	s.cache.view(func(vectors map[int64]Vector) {
		missing = slices.DeleteFunc(slices.Clone(all), func(item Item[Key]) bool { return vectors[item.ID] != nil })
	})
	return missing
}

// Fill stores the vectors of items while proceed, which is told how many are left, returns true. One text
// that the service refuses must not hold up the others, so a batch that fails is tried one by one.
func (s *Store[Key]) Fill(ctx context.Context, items []Item[Key], proceed func(left int) bool) (refusal error) {
	s.mu.Lock()
	items = slices.DeleteFunc(slices.Clone(items), func(item Item[Key]) bool { return s.refused[item.ID] })
	s.mu.Unlock()
	for size := batchSize; len(items) > 0 && proceed(len(items)); {
		batch := items[:min(size, len(items))]
		err := s.Put(ctx, batch...)
		switch status := httpclient.Status(err); {
		case err == nil:
		case status != http.StatusBadRequest && status != http.StatusRequestEntityTooLarge && status != http.StatusInternalServerError:
			return err
		case len(batch) > 1:
			size = 1
			continue
		default:
			s.mu.Lock()
			s.refused[batch[0].ID] = true
			size = batchSize
			refusal = err
			s.mu.Unlock()
		}
		items = items[len(batch):]
	}
	return refusal
}

// Nearest returns the keys of the items that are nearest to the query, and how many items have no vector yet.
func (s *Store[Key]) Nearest(ctx context.Context, query string, all []Item[Key]) (keys []Key, lacking int, err error) {
	asked, err := s.embed(ctx, query)
	if err != nil {
		return nil, 0, err
	}
	type match struct {
		key        Key
		similarity float32
	}
	var matches []match
	compare := func(items []Item[Key]) (missing []Item[Key]) {
		s.cache.view(func(vectors map[int64]Vector) {
			for _, item := range items {
				if vector := vectors[item.ID]; len(vector) != len(asked[0]) {
					missing = append(missing, item)
				} else if similarity := asked[0].Similarity(vector); similarity > 0 {
					matches = append(matches, match{item.Key, similarity})
				}
			}
		})
		return missing
	}
	missing := compare(all)
	start := time.Now()
	if len(missing) > 0 {
		_ = s.Fill(ctx, missing, func(int) bool { return time.Since(start) < catchUpTime }) // a failure shows as lacking
		missing = compare(missing)
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.similarity, a.similarity) })
	for _, m := range matches[:min(depth, len(matches))] {
		keys = append(keys, m.key)
	}
	return keys, len(missing), nil
}
