package fleet

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/backoff"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// drainTime is how long a server that has been replaced or removed may go on with its calls.
	drainTime = time.Minute
	keptLines = 500
)

// A Member is one entry of the file, running.
type Member struct {
	*proxy.Server
	Entry config.Server

	fleet     *Fleet
	neverSeen atomic.Bool     // no earlier run has waited for it
	life      context.Context //nolint:containedctx // It ends when the member is replaced.
	stop      context.CancelFunc

	mu        sync.Mutex
	instances map[string]instance // by caller
	log       []proxy.Problem
}

func (f *Fleet) newMember(entry config.Server) *Member {
	m := &Member{Entry: entry, fleet: f, instances: map[string]instance{}}
	m.life, m.stop = context.WithCancel(f.life)
	hooks := m.hooks(entry)
	if entry.PerKey {
		hooks.Route = m.route
	}
	m.Server = f.pool.NewServer(entry.Spec, hooks)
	return m
}

func (m *Member) hooks(entry config.Server) proxy.Hooks {
	options := m.fleet.options
	return proxy.Hooks{
		Listed:  m.hearListing,
		Stderr:  m.hearStderr,
		Updated: func(uri string) { options.Updated(m.Server, uri) },
		Sign:    func(next http.RoundTripper) http.RoundTripper { return options.Sign(entry, next) },
	}
}

// start connects. Until that is done the member offers what old did, or an earlier run, so that no client sees its tools go.
func (m *Member) start(old *Member) {
	if m.Disabled {
		return
	}
	m.recall()
	if old != nil {
		m.Inherit(old.Server)
	}
	if m.Status().Catalogue.Listing != nil {
		m.neverSeen.Store(false)
	}
	m.Start()
	if m.Entry.PerKey {
		background.Go(func() { m.watchInstances(m.life) })
	}
}

// Patience is how long after its start the server is waited for.
func (m *Member) Patience() time.Duration {
	options := m.fleet.options
	if m.neverSeen.Load() && options.StartWait > 0 {
		return max(options.StartWait, options.FirstWait)
	}
	return options.StartWait
}

func (m *Member) hearListing(l *proxy.Listing) {
	// The instances of a server per key share one list of tools and prompts.
	if m.Entry.PerKey && !m.Adopt(l) {
		return
	}
	m.fleet.options.Changed()
	m.remember(l)
}

func (m *Member) hearStderr(line string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.log = append(m.log[max(0, len(m.log)+1-keptLines):], proxy.Problem{Time: time.Now(), Text: line})
}

// Log returns the last lines that the server's children have printed, oldest first and without secrets.
func (m *Member) Log() []proxy.Problem {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.log)
}

// connections returns the server and its instances.
func (m *Member) connections() []*proxy.Server {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := []*proxy.Server{m.Server}
	for _, i := range m.instances {
		all = append(all, i.Server)
	}
	return all
}

// retire ends a server that is no longer offered, once its calls have ended.
func (m *Member) retire() {
	defer m.end()
	// A call that has just found its tool may not have reached the server yet.
	const quietTime = 500 * time.Millisecond
	isBusy := func(s *proxy.Server) bool { return s.IdleFor() < quietTime }
	m.Touch()
	for deadline := time.Now().Add(drainTime); slices.ContainsFunc(m.connections(), isBusy) && time.Now().Before(deadline); {
		select {
		case <-time.After(quietTime / 5):
		case <-m.life.Done():
			return
		}
	}
}

func (m *Member) end() {
	m.stop()
	for _, s := range m.connections() {
		s.Stop()
	}
}

// endCaller keeps trying a server that cannot be reached, since its jobs run on meanwhile.
func (m *Member) endCaller(caller string) {
	if m.Entry.PerKey || m.Disabled {
		m.dropInstance(caller)
		return
	}
	for failures := 1; m.life.Err() == nil && m.Status().State != proxy.GivenUp; failures++ {
		_, err := m.AskAboutJobs(m.life, serve.EndJobs, caller)
		if err == nil {
			return
		}
		m.fleet.options.Log.Warn("cannot end the jobs of a key yet", "server", m.Name, "key", caller, "error", err)
		select {
		case <-time.After(backoff.Policy{First: time.Second, Longest: time.Minute}.Pause(failures)):
		case <-m.life.Done():
		}
	}
}
