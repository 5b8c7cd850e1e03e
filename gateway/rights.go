package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

func (g *gateway) key(ctx context.Context) key { return g.keys[tool.Caller(ctx)] }

// checkRights is the step that holds a call to its key. It only marks the call as refused, so that the audit still sees it.
func (g *gateway) checkRights(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if isRelayed(call.Tool) {
			err := fmt.Errorf("the tool %s is gone, so nothing was done", call.Tool.Name)
			if t, ok := g.named(call.Tool.Name); ok {
				err = g.allows(ctx, t)
			}
			if err != nil {
				call.Tool = call.Tool.Disabled(err)
			}
		}
		return next(ctx, call)
	}
}

func (g *gateway) allows(ctx context.Context, t proxy.Tool) error {
	switch k := g.key(ctx); {
	case !k.reaches(t.Server):
		return fmt.Errorf("the key %s may not use %s, so nothing was done", tool.Caller(ctx), t.Name)
	case k.readOnly && t.Effect != tool.Reads:
		return fmt.Errorf("the key %s is read-only, and %s can change things, so nothing was done", tool.Caller(ctx), t.Name)
	}
	return nil
}

// usable returns the tools that the caller may call.
func (g *gateway) usable(ctx context.Context) []proxy.Tool {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(g.tools), func(t proxy.Tool) bool { return g.allows(ctx, t) != nil })
}

// reachable returns the servers that the caller may know of.
func (g *gateway) reachable(ctx context.Context) []*proxy.Server {
	k := g.key(ctx)
	return slices.DeleteFunc(slices.Clone(g.pool.Servers), func(s *proxy.Server) bool { return !k.reaches(s) })
}
