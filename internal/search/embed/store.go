package embed

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/search/rank"
)

const (
	// grace is how long a search waits for up to one batch of items that lack a vector, such as a file just edited.
	// It does not wait for more than that at all.
	grace = 2 * time.Second
	// pollTime is how often it looks whether they are there.
	pollTime = 10 * time.Millisecond
	// cooldown is how long calls leave alone a service that timed out, so that not every one waits for it.
	cooldown = 30 * time.Second
)

// An Item is something with a text.
type Item[Key comparable] struct {
	Key Key
	ID  int64 // of the text: it changes when that does
}

// A Source returns the present texts of the items that still exist, and those texts' ids.
type Source[Key comparable] func(context.Context, []Item[Key]) (ids []int64, texts []string, err error)

// A Store holds one model's vectors for the texts of a Source. Processes can share one.
type Store[Key comparable] struct {
	model  Model
	source Source[Key]
	cache  *cache

	mu       sync.Mutex
	timedOut error
	retryAt  time.Time
	backlog[Key]
}

// NewStore returns the store whose file is in folder. It touches nothing.
func NewStore[Key comparable](folder string, model Model, source Source[Key]) *Store[Key] {
	return &Store[Key]{
		model:   model,
		source:  source,
		cache:   newCache(folder, model.Name()),
		backlog: backlog[Key]{batchSize: LargestBatch, refused: map[int64]bool{}},
	}
}

// unlessSlow makes a request that a call is waiting for.
func (s *Store[Key]) unlessSlow(request func() error) error {
	s.mu.Lock()
	timedOut, until := s.timedOut, s.retryAt
	s.mu.Unlock()
	if time.Now().Before(until) {
		return timedOut
	}
	err := request()
	if httpclient.Is(err, httpclient.Timeout) {
		s.mu.Lock()
		s.timedOut = err
		s.retryAt = time.Now().Add(cooldown)
		s.mu.Unlock()
	}
	return err
}

// Put stores the vector of an item now.
func (s *Store[Key]) Put(ctx context.Context, item Item[Key]) error {
	return s.unlessSlow(func() error { return s.put(ctx, []Item[Key]{item}) })
}

func (s *Store[Key]) put(ctx context.Context, items []Item[Key]) error {
	ids, texts, err := s.source(ctx, items)
	if err != nil || len(texts) == 0 {
		return err
	}
	vectors, err := s.model.Embed(ctx, texts...)
	if err != nil {
		return err
	}
	_ = s.cache.put(ctx, ids, vectors) // vectors that cannot be saved still serve this process, and the next makes its own
	return nil
}

// Missing returns the items that have no vector.
func (s *Store[Key]) Missing(all []Item[Key]) (missing []Item[Key]) {
	s.cache.view(func(vectors map[int64]Vector) {
		for _, item := range all {
			if vectors[item.ID] == nil {
				missing = append(missing, item)
			}
		}
	})
	return missing
}

// Near is the answer to a query.
type Near[Key comparable] struct {
	// Matches come best first. A score is how much nearer an item is than the nearest that was left out.
	Matches []rank.Match[Key]
	// Lacking is how many items have no vector yet, and Failure what last kept one from being made.
	Lacking int
	Failure error
}

// Outlook is a sentence on what becomes of the items that lack a vector.
func (n Near[Key]) Outlook() string {
	if n.Failure != nil {
		return fmt.Sprintf("The last attempt failed: %v.", n.Failure)
	}
	return "They are being embedded in the background."
}

// Nearest finds up to depth items that are related to the query. Those that lack a vector get one in the background.
func (s *Store[Key]) Nearest(ctx context.Context, query string, all []Item[Key], depth int) (near Near[Key], _ error) {
	var asked Vector
	err := s.unlessSlow(func() (err error) {
		asked, err = s.model.EmbedQuery(ctx, query)
		return err
	})
	if asked == nil {
		return near, err
	}
	floor := s.model.Unrelated()
	compare := func(items []Item[Key]) (missing []Item[Key]) {
		s.cache.view(func(vectors map[int64]Vector) {
			for _, item := range items {
				vector := vectors[item.ID]
				if len(vector) != len(asked) {
					delete(vectors, item.ID) // a service may have put another model behind the same name
					missing = append(missing, item)
				} else if similarity := float64(asked.Similarity(vector)); similarity > floor {
					near.Matches = append(near.Matches, rank.Match[Key]{Key: item.Key, Score: similarity})
				}
			}
		})
		return missing
	}
	missing := compare(all)
	if len(missing) > 0 {
		done := s.Fill(missing)
		if len(missing) <= LargestBatch {
			s.await(ctx, missing, done)
			missing = compare(missing)
		}
		near.Lacking = len(missing)
		near.Failure = s.Failure()
	}
	rank.Sort(near.Matches)
	if len(near.Matches) > depth {
		floor = near.Matches[depth].Score
		near.Matches = slices.Clone(near.Matches[:depth])
	}
	for i := range near.Matches {
		near.Matches[i].Score -= floor
	}
	return near, nil
}

// await returns when the items have vectors, though more may be waiting behind them, or the work is done, or grace is over.
func (s *Store[Key]) await(ctx context.Context, items []Item[Key], done <-chan struct{}) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	for len(s.Missing(items)) > 0 {
		select {
		case <-done:
			return
		case <-ctx.Done():
			return
		case <-time.After(pollTime):
		}
	}
}
