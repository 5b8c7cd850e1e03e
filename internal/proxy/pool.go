// Package proxy keeps connections to other MCP servers: it reads the file
// that lists them, starts and restarts them, and offers their tools as its own.
package proxy

import (
	"context"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
)

// drainTime is how long a server that has been replaced or removed may go on with its calls.
const drainTime = time.Minute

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
	// Listings, if set, is the folder in which each server's last list is remembered.
	Listings string
	// FirstWait is how long Ready waits for a server that has never been started before.
	FirstWait time.Duration

	// Variables, if set, returns a caller's own variables, for servers that run once per key.
	Variables func(caller string) (variables map[string]string, known bool)
	// Sign, if set, wraps the requests to a remote server, to add its token.
	Sign func(Spec, http.RoundTripper) http.RoundTripper
	// Changed, if set, is called when what a server offers may have changed.
	Changed func()
	// Updated, if set, is called when a resource that was subscribed to has changed.
	Updated func(s *Server, uri string)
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
	started bool
	// settled is set once a caller has been told that the list is ready. From then on a name keeps its meaning.
	settled bool
	names   map[claim]string
}

// NewPool starts nothing yet.
func NewPool(specs []Spec, options Options) *Pool {
	p := &Pool{options: options}
	p.life, p.stop = context.WithCancel(context.Background())
	for _, spec := range specs {
		p.servers = append(p.servers, newServer(spec, p))
	}
	return p
}

// Servers returns the servers, in the order of the file.
func (p *Pool) Servers() []*Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.servers)
}

// Find returns the server of the given name, or nil.
func (p *Pool) Find(name string) *Server { return find(p.Servers(), name) }

func find(servers []*Server, name string) *Server {
	if i := slices.IndexFunc(servers, func(s *Server) bool { return s.Name == name }); i >= 0 {
		return servers[i]
	}
	return nil
}

// Start connects in the background, and keeps the servers running until Close. Only its first call counts.
func (p *Pool) Start() {
	p.mu.Lock()
	starting := !p.started
	p.started = true
	if starting {
		for _, s := range p.servers {
			s.recall()
			s.start()
		}
	}
	p.mu.Unlock()
	if starting {
		p.announceChange()
	}
}

func (p *Pool) announceChange() {
	if p.options.Changed != nil {
		p.options.Changed()
	}
}

// Update makes a started pool hold the given servers. Those whose entries are unchanged carry on.
func (p *Pool) Update(specs []Spec) {
	p.mu.Lock()
	before := p.servers
	p.servers = nil
	for _, spec := range specs {
		p.options.Secrets.Add(spec.secrets...)
		s := find(before, spec.Name)
		if s == nil || !sameConnection(s.Spec, spec) {
			s = p.replace(s, spec)
		}
		p.servers = append(p.servers, s)
	}
	gone := slices.DeleteFunc(before, func(s *Server) bool { return slices.Contains(p.servers, s) })
	p.mu.Unlock()
	p.announceChange()
	for _, s := range gone {
		go s.retire()
	}
}

func sameConnection(a, b Spec) bool {
	// An entry's secrets include those of the entries before it, and Confirm is the owner's business.
	a.secrets, b.secrets = nil, nil
	a.Confirm, b.Confirm = nil, nil
	return reflect.DeepEqual(a, b)
}

// Restart ends a server now, with its calls, and starts it again.
func (p *Pool) Restart(name string) {
	p.mu.Lock()
	if old := find(p.servers, name); old != nil {
		old.stop()
		p.servers[slices.Index(p.servers, old)] = p.replace(old, old.Spec)
	}
	p.mu.Unlock()
	p.announceChange()
}

// replace starts a server. Until it has connected, it offers what old did, so that no client sees its tools go.
func (p *Pool) replace(old *Server, spec Spec) *Server {
	s := newServer(spec, p)
	s.recall()
	if old != nil && !s.Disabled {
		s.inherit(old)
	}
	s.start()
	return s
}

// Ready starts the pool, and returns once every server has connected or failed, or has been running for timeout.
func (p *Pool) Ready(ctx context.Context, timeout time.Duration) {
	p.Start()
	var awaited []*Server
	for _, s := range p.Servers() {
		// What a server per key offers is learnt from the first instance.
		if s.PerKey && !s.Disabled && s.Status().Catalogue.listing == nil {
			if instance, err := s.For(tool.Caller(ctx)); err == nil {
				awaited = append(awaited, instance)
			}
		}
		awaited = append(awaited, s)
	}
	for _, s := range awaited {
		s.Await(ctx, timeout)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settled = p.settled || ctx.Err() == nil
}

// Await returns once the server has connected or failed, or has been running for timeout.
func (s *Server) Await(ctx context.Context, timeout time.Duration) {
	if s.neverSeen && timeout > 0 {
		timeout = max(timeout, s.pool.options.FirstWait)
	}
	select {
	case <-s.tried:
	case <-time.After(time.Until(s.began.Add(timeout))):
	case <-ctx.Done():
	}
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
