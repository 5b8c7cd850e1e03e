// Package proxy keeps connections to other MCP servers: it reads the file
// that lists them, starts and restarts them, and offers their tools as its own.
package proxy

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
)

// Options are what a Pool needs from the server that owns it.
type Options struct {
	Environ settings.Environ
	Log     *slog.Logger
	Limit   tool.Limit
	Version string
	// Changed, if set, is called when what a server offers may have changed.
	Changed func()
	// Updated, if set, is called when a resource that was subscribed to has changed.
	Updated func(s *Server, uri string)
}

// A Pool holds one connection to each server.
type Pool struct {
	Servers []*Server

	options Options
	runner  proc.Runner
	running sync.WaitGroup

	mu      sync.Mutex
	stop    context.CancelFunc // nil until Start
	started time.Time
	// settled is set once a caller has been told that the list is ready. From then on a name keeps its meaning.
	settled bool
	names   map[claim]string
}

// NewPool starts nothing yet.
func NewPool(specs []Spec, options Options) *Pool {
	p := &Pool{options: options}
	for _, spec := range specs {
		p.Servers = append(p.Servers, newServer(spec, p))
	}
	return p
}

// Start connects in the background, and keeps the servers running until Close. Only its first call counts.
func (p *Pool) Start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	p.stop, p.started = stop, time.Now()
	for _, s := range p.Servers {
		if !s.Disabled {
			p.running.Go(func() { s.supervise(ctx) })
		}
	}
}

// Ready starts the pool, and returns once every server has connected or failed, or patience has passed since the start.
func (p *Pool) Ready(ctx context.Context, patience time.Duration) {
	p.Start()
	waiting, cancel := context.WithDeadline(ctx, p.started.Add(patience))
	defer cancel()
	for _, s := range p.Servers {
		select {
		case <-s.tried:
		case <-waiting.Done():
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settled = p.settled || ctx.Err() == nil
}

// Close ends every connection and child.
func (p *Pool) Close() error {
	p.mu.Lock()
	if p.stop == nil {
		p.stop = func() {}
	}
	p.stop()
	p.mu.Unlock()
	p.running.Wait()
	return p.runner.Close()
}
