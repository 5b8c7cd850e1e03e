package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
)

// maxConnections is how many one target may have. OpenSSH allows ten channels on each.
const maxConnections = 16

// A Pool keeps connections for reuse.
type Pool struct {
	Dialer Dialer

	mu        sync.Mutex
	hosts     map[string]*host
	leftovers map[*Session]leftover
}

type host struct {
	// turn is held while a session is found, so that a burst of calls makes no more connections than it needs.
	turn        chan struct{}
	connections []*connection // guarded by the Pool's mu
}

// Open returns a session with the target. Nothing runs before it returns, so it may try several connections.
func (p *Pool) Open(ctx context.Context, t *Target) (*Session, error) {
	h := p.host(t.id())
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
		return nil, fmt.Errorf("cannot connect to %s: %w", t, context.Cause(ctx))
	}
	for {
		if s := reuse(ctx, p.live(h)); s != nil {
			return s, nil
		}
		if len(p.live(h)) < maxConnections {
			return p.connect(ctx, h, t)
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, fmt.Errorf("all %d connections to %s are busy: %w", maxConnections, t, context.Cause(ctx))
		}
	}
}

func reuse(ctx context.Context, connections []*connection) *Session {
	timeout := staleTime
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	for _, c := range connections {
		attempt, cancel := context.WithTimeoutCause(ctx, timeout, errStale)
		s, err := c.open(attempt)
		cancel()
		if err == nil {
			return s
		}
		if _, full := errors.AsType[*ssh.OpenChannelError](err); !full && ctx.Err() == nil {
			c.retire()
		}
	}
	return nil
}

func (p *Pool) connect(ctx context.Context, h *host, t *Target) (*Session, error) {
	client, notes, err := p.Dialer.dial(ctx, t)
	if err != nil {
		return nil, err
	}
	c := newConnection(client)
	s, err := c.open(ctx)
	if err != nil {
		client.Close()
		return nil, fmt.Errorf("logged in to %s, but it opens no session: %w", t, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	h.connections = append(h.connections, c)
	s.Notes = notes
	return s, nil
}

func (p *Pool) host(id string) *host {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hosts == nil {
		p.hosts = map[string]*host{}
		p.leftovers = map[*Session]leftover{}
	}
	if p.hosts[id] == nil {
		p.hosts[id] = &host{turn: make(chan struct{}, 1)}
	}
	return p.hosts[id]
}

func (p *Pool) live(h *host) []*connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	h.connections = slices.DeleteFunc(h.connections, (*connection).isRetired)
	return slices.Clone(h.connections)
}

// Close stops what scripts have left attached to their output, and ends every connection.
func (p *Pool) Close() error {
	p.stopLeftovers()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range p.hosts {
		for _, c := range h.connections {
			c.client.Close()
		}
	}
	return nil
}
