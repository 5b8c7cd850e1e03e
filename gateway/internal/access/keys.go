package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// staleTime is how long a reading of the revocations counts. They are read far more often, unless something is stuck.
const staleTime = 30 * time.Second

// ErrUnavailable is a failure to check a token. The token may be sound, so its client should not give it up.
var ErrUnavailable = errors.New("the token cannot be checked just now; the gateway's log says why")

// Keys knows which keys there are, and which of them still count.
type Keys struct {
	site        *httpserver.Site
	log         *slog.Logger
	ended       func(key string)
	revocations state.Table[string]
	file        atomic.Pointer[config.File]
	revoked     atomic.Pointer[revoked]

	// common knows the tokens and users of the settings, once the site is served.
	common atomic.Pointer[httpserver.Auth]

	mu   sync.Mutex // for readRevocations and announceEnded, which go by what they last saw
	live []string
}

// revoked is one reading of the fingerprints of the keys that were revoked on the dashboard.
type revoked struct {
	fingerprints []string
	time         time.Time
	failure      string // why the latest reading failed, if it did; the fingerprints are then from an earlier one
}

func newKeys(options Options) *Keys {
	all := &Keys{
		site: options.Site, log: options.Log, ended: options.Ended,
		revocations: state.Table[string]{Store: options.Store, Kind: "revocations", Lifetime: state.Forever, NeverBlank: true},
	}
	all.revoked.Store(&revoked{})
	return all
}

// File returns the file that is in effect.
func (all *Keys) File() *config.File { return all.file.Load() }

// current returns the named key if it still counts, or nil.
func (all *Keys) current(name string) *config.Key {
	k := all.File().Key(name)
	if k == nil || k.IsExpired() || all.IsRevoked(k) {
		return nil
	}
	return k
}

// Of returns the caller's key. One that has just ended has no rights.
func (all *Keys) Of(ctx context.Context) *config.Key {
	caller := tool.Caller(ctx)
	if config.IsCommon(caller) {
		return &config.Key{Name: caller, Admin: true}
	}
	if k := all.current(caller); k != nil {
		return k
	}
	return &config.Key{Name: caller, Servers: []string{}}
}

// Variables is for the servers that run once per key.
func (all *Keys) Variables(caller string) (variables map[string]string, known bool) {
	if k := all.File().Key(caller); k != nil {
		return k.Env, all.current(caller) != nil
	}
	// Where nobody signs in, a proxy in front may name callers of its own.
	return nil, config.IsCommon(caller) || all.site.Addr == "" || all.site.NoAuth
}

// Owner returns a caller with the token that it has now. The fingerprint is "" for one who cannot sign in.
func (all *Keys) Owner(caller string) authserver.Owner {
	owner := authserver.Owner{Key: caller}
	if common := all.common.Load(); config.IsCommon(caller) && common != nil {
		owner.Fingerprint = common.Fingerprint(caller)
	} else if k := all.current(caller); k != nil {
		owner.Fingerprint = k.Fingerprint()
	}
	return owner
}

// IsCurrent reports whether a key still counts, with the token that it had, as far as is known.
func (all *Keys) IsCurrent(owner authserver.Owner) bool {
	return all.site.NoAuth || owner.Fingerprint != "" && all.Owner(owner.Key) == owner
}

// Admit is the last check of every way in. While the revocations cannot be read, any key may be among them.
func (all *Keys) Admit(owner authserver.Owner) error {
	if !all.IsCurrent(owner) {
		return fmt.Errorf("the key %s has expired, been revoked or got another token", owner.Key)
	}
	if last := all.revoked.Load(); !config.IsCommon(owner.Key) && (last.failure != "" || time.Since(last.time) > staleTime) {
		return ErrUnavailable
	}
	return nil
}

// IsRevoked reports whether the key's present token has been revoked.
func (all *Keys) IsRevoked(k *config.Key) bool {
	fingerprints := all.revoked.Load().fingerprints
	return len(fingerprints) > 0 && slices.Contains(fingerprints, k.Fingerprint())
}

// Revoke ends the key's present token, from the next Enforce. The key works again once it has a new one.
func (all *Keys) Revoke(ctx context.Context, k *config.Key) error {
	return all.revocations.Put(ctx, k.Fingerprint(), k.Fingerprint())
}

func (all *Keys) readRevocations(ctx context.Context) {
	all.mu.Lock()
	defer all.mu.Unlock()
	last := *all.revoked.Load()
	fingerprints, err := all.revocations.List(ctx)
	switch {
	case err == nil:
		all.revoked.Store(&revoked{fingerprints: fingerprints, time: time.Now()})
		if last.failure != "" {
			all.log.Warn("the revocations can be read again, so keys are let in")
		}
	case errors.Is(ctx.Err(), context.Canceled): // whoever asked has gone, which says nothing of the store
	default:
		if last.failure == "" {
			all.log.Error("no key is let in, because the revocations cannot be read", "error", err)
		}
		last.failure = err.Error()
		all.revoked.Store(&last)
	}
}

// announceEnded tells of each key that counted at its last call, and no longer does.
func (all *Keys) announceEnded() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, name := range all.live {
		if all.current(name) == nil {
			all.ended(name)
		}
	}
	all.live = nil
	for _, k := range all.File().Keys {
		if all.current(k.Name) != nil {
			all.live = append(all.live, k.Name)
		}
	}
}
