package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/gateway/internal/finder"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

type gateway struct {
	plan
	env       serve.Env
	startWait time.Duration
	pool      *proxy.Pool
	history   history

	mu           sync.RWMutex
	host         *serve.Host // nil until start
	tools        []proxy.Tool
	index        func() *finder.Index // of tools
	prompts      []proxy.Prompt
	hadResources bool
}

func (g *gateway) start(_ context.Context, host *serve.Host) error {
	g.host = host
	host.MCP.AddReceivingMiddleware(g.relayResources, g.relayPrompts)
	g.pool.Start()
	return nil
}

func (g *gateway) ready(ctx context.Context) { g.pool.Ready(ctx, g.startWait) }

// publish offers what the servers offer now.
func (g *gateway) publish() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.host == nil {
		return // doctor connects without serving
	}
	tools, prompts := g.pool.Offers()
	g.tools = slices.DeleteFunc(tools, func(t proxy.Tool) bool { return g.env.ReadOnly && t.Effect != tool.Reads })
	var listed []tool.Tool
	for i, t := range g.tools {
		g.tools[i].Gate = func(ctx context.Context) error { return g.allows(ctx, t) }
		g.tools[i].Done = func(ctx context.Context, result tool.Result, took time.Duration) {
			g.history.add(ctx, t.Name, result, took)
		}
		listed = append(listed, g.tools[i].Tool)
	}
	g.index = sync.OnceValue(func() *finder.Index { return newIndex(g.tools) })
	if !g.discovery {
		if err := g.host.SetTools(listed); err != nil {
			g.env.Log.Error("cannot update the list of tools", "error", err)
		}
	}
	g.publishPrompts(prompts)
	g.publishResources()
}

func (g *gateway) key(ctx context.Context) key { return g.keys[tool.Caller(ctx)] }

func (g *gateway) allows(ctx context.Context, t proxy.Tool) error {
	switch k := g.key(ctx); {
	case !k.reaches(t.Server):
		return fmt.Errorf("the key %s may not use %s, so nothing was done", tool.Caller(ctx), t.Name)
	case k.readOnly && t.Effect != tool.Reads:
		return fmt.Errorf("the key %s is read-only, and %s can change things, so nothing was done", tool.Caller(ctx), t.Name)
	}
	return nil
}

func (*gateway) hides(ctx context.Context, t tool.Tool) bool {
	return t.Gate != nil && t.Gate(ctx) != nil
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
