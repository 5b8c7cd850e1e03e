package access

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// allChanges, in a confirm list, stands for every tool that is not read-only.
const allChanges = "changes"

// Rights says which tools and servers a key may use.
type Rights struct {
	keys   *Keys
	prefix string
	log    *slog.Logger

	mu    sync.Mutex // for making new rules
	rules atomic.Pointer[rules]
}

func (r *Rights) change(edit func(*rules)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := cmp.Or(r.rules.Load(), &rules{prefix: r.prefix})
	after := *before
	edit(&after)
	after.resolve(before)
	r.rules.Store(&after)
	for _, problem := range after.problems {
		if !slices.Contains(before.problems, problem) {
			r.log.Error(problem)
		}
	}
}

func (r *Rights) setFile(f *config.File) {
	r.change(func(next *rules) {
		next.file = f
		next.doubt = config.Doubt{}
	})
}

// SetOffers takes what the servers offer now. The tools are under the names by which they are called.
func (r *Rights) SetOffers(servers []Server, tools []proxy.Tool) {
	r.change(func(next *rules) {
		next.servers = servers
		next.tools = tools
	})
}

// SetDoubt stops what a file with a mistake may have been meant to stop, until the next SetFile.
func (r *Rights) SetDoubt(doubt config.Doubt) { r.change(func(next *rules) { next.doubt = doubt }) }

// Problems returns the patterns that name no tool or too many, and what has been stopped for them.
func (r *Rights) Problems() []string { return r.rules.Load().problems }

// Named returns the tool that is called by the given name, whoever may use it.
func (r *Rights) Named(name string) (proxy.Tool, bool) {
	t, ok := r.rules.Load().byName[name]
	return t, ok
}

// Allows reports whether a tool is among the key's.
func (r *Rights) Allows(k *config.Key, t proxy.Tool) bool { return r.rules.Load().allows(k, t) == nil }

// Usable returns the key's tools.
func (r *Rights) Usable(k *config.Key) []proxy.Tool {
	now := r.rules.Load()
	return slices.DeleteFunc(slices.Clone(now.tools), func(t proxy.Tool) bool { return now.allows(k, t) != nil })
}

// Reaches reports whether the key may know of a server, and use its prompts and resources.
// A key that lists its tools and not its servers reaches only the servers of those tools.
func (r *Rights) Reaches(k *config.Key, server string) bool {
	now := r.rules.Load()
	switch {
	case now.isDoubted(k, server) && !k.Admin:
		return false
	case k.Servers != nil:
		return slices.Contains(k.Servers, server)
	case k.Include == nil:
		return true
	}
	return slices.ContainsFunc(now.tools, func(t proxy.Tool) bool { return t.Server.Name == server && now.includes(k, t) })
}

// check is the step that holds a call to its key.
func (r *Rights) check(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		k := r.keys.Of(ctx)
		if !config.IsCommon(k.Name) {
			call.Caller = k.Name // by naming further callers behind itself, a key would get their limits too
		}
		if call.Tool.IsRelayed() && call.Tool.Refusal == nil {
			now := r.rules.Load()
			t, ok := now.byName[call.Tool.Name]
			if !ok {
				call.Tool.Refusal = fmt.Errorf("the tool %s is gone, so nothing was done", call.Tool.Name)
				return next(ctx, call)
			}
			// Its server may have been replaced since the call came.
			call.Tool.Handle = t.Handle
			call.Tool.Overlaps = t.Overlaps
			call.Tool.Refusal = cmp.Or(now.allows(k, t), t.Refusal, now.stopped(k, t))
			if call.Tool.Refusal == nil {
				call.Tool.Refusal = now.allowsEffects(ctx, k, call)
			}
		}
		return next(ctx, call)
	}
}
