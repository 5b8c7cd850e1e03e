// Package access decides who is calling the gateway and what they may do: sign-in, rights, revocation, limits and approval.
// Wherever it cannot tell, it refuses.
package access

import (
	"context"
	"log/slog"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// validityGap is how often keys and open requests are held to expiries, and to what another gateway has revoked.
const validityGap = time.Second

// Options are what Access needs from the gateway.
type Options struct {
	Site    *httpserver.Site
	Store   state.Store
	Log     *slog.Logger
	Secrets redact.Redactor
	// ToolPrefix is MCP_TOOL_PREFIX.
	ToolPrefix string
	// PublicURL is the address at which people reach the gateway. It turns OAuth on.
	PublicURL string
	// Guard is for the metadata documents that OAuth clients name.
	Guard httpclient.Guard
	// Ended is told of a key that has been removed or revoked, or has expired.
	Ended func(key string)
}

// Access holds the parts together.
type Access struct {
	Keys      *Keys
	Rights    *Rights
	Limits    *Limits
	Approvals *Approvals
	Requests  *Requests
	Door      *Door
}

// New touches nothing. It needs a SetFile before it is used.
func New(options Options) *Access {
	keys := newKeys(options)
	rights := &Rights{keys: keys, prefix: options.ToolPrefix, log: options.Log}
	requests := newRequests(options.Store)
	return &Access{
		Keys: keys, Rights: rights, Requests: requests,
		Limits:    &Limits{keys: keys, site: options.Site, byKey: map[string]*usage{}},
		Approvals: newApprovals(keys, rights, options),
		Door:      newDoor(keys, requests, options),
	}
}

// SetFile puts a file into effect, unless it does not go with the gateway's settings.
func (a *Access) SetFile(f *config.File) error {
	if err := a.Door.check(f); err != nil {
		return err
	}
	a.Door.setProvider(f.Provider)
	a.Keys.file.Store(f)
	a.Rights.setFile(f)
	return nil
}

// Steps are what every call passes. Each only marks a call as refused, so that the audit still sees it.
// Rights are checked again after an approval, which may have taken minutes.
func (a *Access) Steps() []tool.Step {
	return []tool.Step{a.Rights.check, a.Limits.check, a.Approvals.check, a.Rights.check}
}

// Enforce reads the revocations, and ends the requests and the work of whoever has lost their right.
func (a *Access) Enforce(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 3*validityGap)
	defer cancel()
	a.Keys.readRevocations(ctx)
	a.Requests.end(func(id Identity) bool { return !a.Keys.IsCurrent(id.Owner) })
	a.Keys.announceEnded()
	a.Door.endRevokedClients(ctx)
}

// Watch enforces until ctx ends.
func (a *Access) Watch(ctx context.Context) {
	for tick := time.Tick(validityGap); ; {
		select {
		case <-tick:
			a.Enforce(ctx)
			a.Requests.saveUses(ctx)
		case <-ctx.Done():
			return
		}
	}
}
