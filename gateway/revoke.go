package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// validityGap is how often open requests are held to expiries, and to what another gateway has revoked.
	validityGap = time.Second
	// useGap is how stale the stored time of a last use may be.
	useGap = time.Minute
)

var errSignedOut = errors.New("the key or the sign-in behind this request has ended")

// requests knows who has requests open, streams included, so that losing a right ends them.
type requests struct {
	mu      sync.Mutex
	open    map[*openRequest]bool
	revoked []string // the fingerprints of keys that were revoked on the dashboard
	// lastUse is by key name and by grant id. unsaved says which of them the store does not have yet.
	lastUse map[string]time.Time
	unsaved map[string]bool
}

type openRequest struct {
	identity
	cancel context.CancelCauseFunc
}

type use struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
}

func (g *gateway) uses() state.Table[use] {
	return state.Table[use]{Store: g.store, Kind: "uses", Lifetime: 365 * 24 * time.Hour}
}

func (g *gateway) revocations() state.Table[string] {
	return state.Table[string]{Store: g.store, Kind: "revocations", Lifetime: state.Forever}
}

// track returns a context that carries the caller, and ends when their right does.
func (g *gateway) track(ctx context.Context, id identity) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(tool.WithCaller(ctx, id.Key))
	request := &openRequest{id, cancel}
	all := &g.requests
	all.mu.Lock()
	defer all.mu.Unlock()
	all.open[request] = true
	for _, user := range []string{id.Key, id.grant} {
		if user != "" && time.Since(all.lastUse[user]) > useGap {
			all.lastUse[user] = time.Now()
			all.unsaved[user] = true
		}
	}
	return ctx, func() {
		cancel(nil)
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.open, request)
	}
}

func (g *gateway) isRevoked(k *key) bool {
	g.requests.mu.Lock()
	defer g.requests.mu.Unlock()
	return slices.Contains(g.requests.revoked, k.fingerprint())
}

// watchValidity runs until ctx ends.
func (g *gateway) watchValidity(ctx context.Context) {
	for tick := time.Tick(validityGap); ; {
		select {
		case <-tick:
			g.readRevocations(ctx)
			g.endInvalidRequests(ctx)
			g.saveUses(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// readRevocations keeps what it last read while the store fails, so that static tokens work without it.
func (g *gateway) readRevocations(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 3*validityGap)
	defer cancel()
	if revoked, err := g.revocations().List(ctx); err == nil {
		g.requests.mu.Lock()
		defer g.requests.mu.Unlock()
		g.requests.revoked = revoked
	}
}

func (g *gateway) endInvalidRequests(ctx context.Context) {
	g.requests.mu.Lock()
	open := slices.Collect(maps.Keys(g.requests.open))
	g.requests.mu.Unlock()
	for _, request := range open {
		if !g.isCurrent(request.Owner) {
			request.cancel(errSignedOut)
		}
	}
	open = slices.DeleteFunc(open, func(request *openRequest) bool { return request.grant == "" })
	if len(open) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 3*validityGap)
	defer cancel()
	grants, err := g.oauth.Grants(ctx)
	for _, request := range open {
		if err == nil && !slices.ContainsFunc(grants, func(grant authserver.Grant) bool { return grant.ID == request.grant }) {
			request.cancel(errSignedOut)
		}
	}
}

// saveUses gives up on a store that fails, since the next use brings another try.
func (g *gateway) saveUses(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, validityGap)
	defer cancel()
	g.requests.mu.Lock()
	var uses []use
	for user := range g.requests.unsaved {
		uses = append(uses, use{user, g.requests.lastUse[user]})
	}
	clear(g.requests.unsaved)
	g.requests.mu.Unlock()
	for _, u := range uses {
		_ = g.uses().Put(ctx, u.ID, u)
	}
}

// lastUses joins what the store has from every gateway with what this one has seen.
func (g *gateway) lastUses(ctx context.Context) (map[string]time.Time, error) {
	stored, err := g.uses().List(ctx)
	g.requests.mu.Lock()
	defer g.requests.mu.Unlock()
	all := maps.Clone(g.requests.lastUse)
	for _, u := range stored {
		if u.Time.After(all[u.ID]) {
			all[u.ID] = u.Time
		}
	}
	return all, err
}
