package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/proxy"
)

const defaultIdleTimeout = 10 * time.Minute

// An instance is a server that runs for one key.
type instance struct {
	*proxy.Server
	uses  int
	entry config.Server // with that key's variables
}

func (m *Member) entryFor(caller string) (config.Server, error) {
	variables, known := m.fleet.options.Variables(caller)
	if !known {
		return config.Server{}, fmt.Errorf("the key %s is gone", caller)
	}
	entry, err := m.Entry.ForKey(caller, variables)
	entry.Env[serve.SharedList] = "true"
	return entry, err
}

// route returns the caller's instance, which it starts if need be.
func (m *Member) route(caller string) (*proxy.Server, error) {
	entry, err := m.entryFor(caller)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return nil, fmt.Errorf("the server %s has been stopped", m.Name)
	}
	own, running := m.instances[caller]
	if running && !own.entry.SameConnection(entry) {
		own.Stop() // its variables may be limits, so no call goes by the old ones
		running = false
	}
	if !running {
		own = instance{Server: m.fleet.pool.NewServer(entry.Spec, m.hooks(entry)), entry: entry}
		own.Start()
	}
	own.uses++
	m.instances[caller] = own
	own.Touch()
	return own.Server, nil
}

// Instance returns the caller's instance if it has one now, and otherwise the server itself.
func (m *Member) Instance(caller string) *proxy.Server {
	m.mu.Lock()
	defer m.mu.Unlock()
	return cmp.Or(m.instances[caller].Server, m.Server)
}

func (m *Member) dropInstance(caller string) {
	own := m.Instance(caller)
	if own == m.Server {
		return
	}
	if own.URL != "" { // a child's jobs end with it
		_, _ = own.AskAboutJobs(m.life, serve.EndJobs, caller) // nothing more can be done about a failure
	}
	m.stopInstance(caller, func(i instance) bool { return i.Server == own })
}

func (m *Member) stopInstance(caller string, isDue func(instance) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if own, running := m.instances[caller]; running && isDue(own) {
		delete(m.instances, caller)
		own.Stop()
	}
}

// watchInstances stops those that are idle, and those whose key's variables have changed, until ctx ends.
func (m *Member) watchInstances(ctx context.Context) {
	timeout := cmp.Or(m.Entry.IdleTimeout, defaultIdleTimeout)
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		m.mu.Lock()
		instances := maps.Clone(m.instances)
		m.mu.Unlock()
		for caller, own := range instances {
			entry, err := m.entryFor(caller)
			switch {
			case err != nil || !entry.SameConnection(own.entry):
				m.dropInstance(caller)
			case own.IdleFor() > timeout:
				m.stopIfIdle(ctx, caller, own)
			}
		}
	}
}

// stopIfIdle spares an instance that has a running job, or that was used while it was being asked about that.
func (m *Member) stopIfIdle(ctx context.Context, caller string, own instance) {
	if own.Usable() {
		if busy, err := own.AskAboutJobs(ctx, serve.HasJobs, caller); busy || err != nil {
			return // the question counts as a use, so the next comes after another idle_timeout
		}
	}
	m.stopInstance(caller, func(now instance) bool { return now.Server == own.Server && now.uses == own.uses })
}
