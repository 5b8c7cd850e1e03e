package remote

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/mcps/mcps/internal/system/background"
)

// A leftover is a process of a finished script that still holds its output.
type leftover struct {
	target *Target
	mark   string
}

// track remembers a session for as long as something holds it open.
func (p *Pool) track(s *Session, l leftover) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leftovers[s] = l
	background.Go(func() {
		<-s.closed
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.leftovers, s)
	})
}

func (p *Pool) stopLeftovers() {
	p.mu.Lock()
	leftovers := maps.Clone(p.leftovers)
	p.mu.Unlock()
	var stopping sync.WaitGroup
	for held, l := range leftovers {
		stopping.Go(background.Safe(func() {
			if !held.closesWithin(closeTime) { // as most are just about to
				p.stopMarked(l)
			}
		}))
	}
	stopping.Wait()
}

// stopMarked ends the processes that carry a mark, from a session of its own. Its caller sees whether that worked.
func (p *Pool) stopMarked(l leftover) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	s, err := p.Open(ctx, l.target)
	if err != nil {
		return
	}
	defer s.abandon()
	if s.request(ctx, "exec", stringPayload("exec sh")) != nil {
		return
	}
	background.Go(func() { fmt.Fprintf(s, "{ mark=%s file=\n%s\nstop; }\n", l.mark, supervisor) })
	select {
	case <-s.closed:
	case <-ctx.Done():
	}
}
