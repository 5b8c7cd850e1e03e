// Package proxy keeps connections to other MCP servers: it starts and restarts them, and offers their tools as its own.
package proxy

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/proxy/config"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

// Options are what a Pool needs from the server that owns it.
type Options struct {
	Environ settings.Environ
	Log     *slog.Logger
	Limit   clip.Limit
	Version string
	// ResultFormat and Toolset are passed on to children, as MCP_RESULT_FORMAT and MCP_TOOLSET.
	ResultFormat, Toolset string
	// Secrets gets those of every server, and hides them.
	Secrets redact.Redactor
	// Prefix will be put before the names of the tools, which leave room for it.
	Prefix string
	// Questions says that the owner can pass a server's question on to a person.
	Questions bool
}

// A Pool holds one connection to each server.
type Pool struct {
	options Options
	runner  proc.Runner
	running sync.WaitGroup
	life    context.Context //nolint:containedctx // Servers are started long after any call that could bring one.
	stop    context.CancelFunc

	mu      sync.Mutex
	servers []*Server
	// settled is set once a caller has been told that the list is ready. From then on a name keeps its meaning.
	settled bool
	names   map[claim]string
}

// NewPool starts nothing yet.
func NewPool(specs []config.Spec, options Options) *Pool {
	p := &Pool{options: options}
	p.life, p.stop = context.WithCancel(context.Background())
	for _, spec := range specs {
		p.servers = append(p.servers, p.NewServer(spec, Hooks{}))
	}
	return p
}

// Servers returns the servers that are on offer, in order.
func (p *Pool) Servers() []*Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.servers)
}

// SetServers changes which are on offer. It starts and stops none.
func (p *Pool) SetServers(servers []*Server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.servers = servers
}

// Find returns the server of the given name, or nil.
func (p *Pool) Find(name string) *Server { return find(p.Servers(), name) }

func find(servers []*Server, name string) *Server {
	if i := slices.IndexFunc(servers, func(s *Server) bool { return s.Name == name }); i >= 0 {
		return servers[i]
	}
	return nil
}

// Ready starts the servers, and returns once each has connected or failed, or has been running for timeout.
func (p *Pool) Ready(ctx context.Context, timeout time.Duration) {
	servers := p.Servers()
	for _, s := range servers {
		s.Start()
	}
	for _, s := range servers {
		s.Await(ctx, timeout)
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
	for _, s := range p.Servers() {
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
	p.stop()
	p.running.Wait()
	return p.runner.Close()
}
