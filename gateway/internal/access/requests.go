package access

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

// useGap is how stale the stored time of a last use may be.
const useGap = time.Minute

var errSignedOut = errors.New("the key or the sign-in behind this call has ended, so the call was stopped; it may be partly done")

// An Identity is who made a request, and what it rests on.
type Identity struct {
	authserver.Owner
	grant string // the id of the OAuth client's sign-in, if it is one
}

// Requests knows who has requests open, streams included, so that losing a right ends them.
type Requests struct {
	uses state.Table[use]

	mu   sync.Mutex
	open map[*openRequest]bool
	// lastUse is by key name and by grant id. unsaved says which of them the store does not have yet.
	lastUse map[string]time.Time
	unsaved map[string]bool
}

type openRequest struct {
	Identity
	cancel context.CancelCauseFunc
}

func newRequests(store state.Store) *Requests {
	return &Requests{
		uses: state.Table[use]{Store: store, Kind: "uses", Lifetime: 365 * 24 * time.Hour},
		open: map[*openRequest]bool{}, lastUse: map[string]time.Time{}, unsaved: map[string]bool{},
	}
}

type use struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
}

// Track returns a context that carries the caller, and ends when their right does.
func (all *Requests) Track(ctx context.Context, id Identity) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(tool.WithCaller(ctx, id.Key))
	request := &openRequest{id, cancel}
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

// saveUses gives up on a store that fails, since the next use brings another try.
func (all *Requests) saveUses(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, validityGap)
	defer cancel()
	all.mu.Lock()
	var uses []use
	for user := range all.unsaved {
		uses = append(uses, use{user, all.lastUse[user]})
	}
	clear(all.unsaved)
	all.mu.Unlock()
	for _, u := range uses {
		_ = all.uses.Put(ctx, u.ID, u)
	}
}

// LastUses joins what the store has from every gateway with what this one has seen.
func (all *Requests) LastUses(ctx context.Context) (map[string]time.Time, error) {
	stored, err := all.uses.List(ctx)
	all.mu.Lock()
	defer all.mu.Unlock()
	latest := maps.Clone(all.lastUse)
	for _, u := range stored {
		if u.Time.After(latest[u.ID]) {
			latest[u.ID] = u.Time
		}
	}
	return latest, err
}

// end ends the open requests of those who have lost their right.
func (all *Requests) end(hasLost func(Identity) bool) {
	all.mu.Lock()
	open := slices.Collect(maps.Keys(all.open))
	all.mu.Unlock()
	for _, request := range open {
		if hasLost(request.Identity) {
			request.cancel(errSignedOut)
		}
	}
}
