package embed

import (
	"context"
	"slices"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// LargestBatch is how many texts are embedded and saved at once, and the most that a search waits for.
	LargestBatch = 32
	// maxTimeouts is how often in a row a single text may time out before the rest are left to the next Fill.
	// A service may still be busy with the batches that were given up.
	maxTimeouts = 3
)

// A backlog is the items that wait for a vector. Each batch is saved, so a process that is killed loses only one.
type backlog[Key comparable] struct {
	waiting   []Item[Key]
	batchSize int
	refused   map[int64]bool
	failure   error
	closed    bool

	// These are set while the work goes on.
	done chan struct{}
	stop context.CancelFunc
}

// Fill has the vectors of items made in the background, before those of earlier calls.
// The channel is closed when all are made, or a failure has stopped the work.
func (s *Store[Key]) Fill(items []Item[Key]) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := map[int64]bool{}
	s.waiting = slices.DeleteFunc(slices.Concat(items, s.waiting), func(item Item[Key]) bool {
		repeated := seen[item.ID]
		seen[item.ID] = true
		return repeated || s.refused[item.ID] || s.closed
	})
	if s.done == nil {
		ctx, stop := context.WithCancel(context.Background())
		s.done = make(chan struct{})
		s.stop = stop
		background.Go(func() { s.work(ctx) })
	}
	return s.done
}

// Failure returns what last kept a vector from being made, if anything.
func (s *Store[Key]) Failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

// Close ends the work in the background.
func (s *Store[Key]) Close() {
	s.mu.Lock()
	s.closed = true
	done, stop := s.done, s.stop
	s.mu.Unlock()
	if done != nil {
		stop()
		<-done
	}
}

func (s *Store[Key]) work(ctx context.Context) {
	for batch := s.next(); len(batch) > 0; batch = s.next() {
		if err := s.putAll(ctx, batch); err != nil {
			s.mu.Lock()
			s.failure = err
			s.waiting = nil
			s.mu.Unlock()
		}
	}
}

// next takes a batch from the backlog. If there is none, it marks the work as done.
func (s *Store[Key]) next() (batch []Item[Key]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 || s.closed {
		s.stop()
		close(s.done)
		s.done = nil
		s.waiting = nil
		return nil
	}
	size := min(s.batchSize, len(s.waiting))
	batch, s.waiting = s.waiting[:size], s.waiting[size:]
	return batch
}

// putAll stores a batch, in smaller parts if the service is too slow for it or refuses it.
func (s *Store[Key]) putAll(ctx context.Context, batch []Item[Key]) error {
	size := len(batch)
	timeouts := 0
	// Another process may have made some of them meanwhile.
	for batch = s.Missing(batch); len(batch) > 0; {
		part := batch[:min(size, len(batch))]
		err := s.put(ctx, part)
		slow := httpclient.Is(err, httpclient.Timeout)
		switch {
		case err == nil:
			timeouts = 0
			s.succeeded()
		case slow && len(part) > 1:
			size = len(part) / 2
			s.mu.Lock()
			s.batchSize = size
			s.mu.Unlock()
			continue
		case slow && timeouts+1 < maxTimeouts:
			timeouts++
			continue
		case !isRefusal(err):
			return err
		case len(part) > 1:
			size = 1
			continue
		default:
			if err := s.refuse(ctx, part[0], err); err != nil {
				return err
			}
		}
		batch = batch[len(part):]
	}
	return nil
}

func (s *Store[Key]) succeeded() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.refused) == 0 {
		s.failure = nil
	}
}

// refuse gives up one text, so that it holds up no other. If the service refuses any text, that is an error instead.
func (s *Store[Key]) refuse(ctx context.Context, item Item[Key], refusal error) error {
	if _, err := s.model.Embed(ctx, "test"); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused[item.ID] = true
	s.failure = refusal
	return nil
}
