// Package proxy keeps connections to other MCP servers: it reads the file
// that lists them, starts and restarts them, and offers their tools as its own.
package proxy

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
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
	// ResultFormat is passed on to children as MCP_RESULT_FORMAT.
	ResultFormat string
	// Secrets gets those of every server, and hides them.
	Secrets redact.Redactor
	// Prefix will be put before the names of the tools, which leave room for it.
	Prefix string
	// Questions says that the owner can pass a server's question on to a person.
	Questions bool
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
	p.stop = stop
	p.started = time.Now()
	for _, s := range p.Servers {
		if !s.Disabled {
			p.running.Go(func() { s.supervise(ctx) })
		}
		if p.options.Updated != nil {
			go s.announceUpdates(ctx) // not waited for, as a client that does not read can hold it up
		}
	}
}

// Ready starts the pool, and returns once every server has connected or failed, or timeout has passed since the start.
func (p *Pool) Ready(ctx context.Context, timeout time.Duration) {
	p.Start()
	waiting, cancel := context.WithDeadline(ctx, p.started.Add(timeout))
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

// Refresh reads again the lists whose ttlMs has passed. It waits at most timeout for that.
func (p *Pool) Refresh(ctx context.Context, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var refreshing []<-chan struct{}
	for _, s := range p.Servers {
		if done := s.refreshIfExpired(); done != nil {
			refreshing = append(refreshing, done)
		}
	}
	for _, done := range refreshing {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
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
