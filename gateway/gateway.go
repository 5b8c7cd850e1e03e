package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/finder"
	"github.com/mcps/mcps/gateway/internal/login"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

type gateway struct {
	config
	env        serve.Env
	base       string // the public address, or ""
	pathPrefix string // of that address
	current    atomic.Pointer[plan]
	lastReload atomic.Pointer[reload]

	pool      *proxy.Pool
	store     state.Store
	logins    *login.Logins
	callbacks login.Callbacks
	metrics   metrics
	history   history
	usage     usage
	requests  requests
	runs      runs
	meaning   *finder.Meaning // nil without a model

	// These are set by start, and auth when the site is served.
	host       *serve.Host
	life       context.Context    //nolint:containedctx // A sign-in to a server outlasts the request that began it.
	oauth      *authserver.Server // nil without a public address
	auth       *httpserver.Auth
	background sync.WaitGroup

	mu           sync.RWMutex
	tools        []proxy.Tool // under the names by which they are called
	byName       map[string]proxy.Tool
	index        func() *finder.Index // of tools
	prompts      []proxy.Prompt
	hadResources bool
}

func (g *gateway) start(ctx context.Context, host *serve.Host) error {
	g.host = host
	g.life = ctx
	g.lastReload.Store(&reload{Time: time.Now()})
	g.requests = requests{open: map[*openRequest]bool{}, lastUse: map[string]time.Time{}, unsaved: map[string]bool{}}
	g.runs.byKey = map[string][]*run{}
	// Rights are checked again after an approval, which may have taken minutes.
	host.Use(g.unwrapCall, g.record, g.checkRights, g.limitCalls, g.awaitApproval, g.checkRights)
	host.MCP.AddReceivingMiddleware(g.limitRequests, g.relayInstructions, g.relayTools, g.relayResources, g.relayPrompts)
	if g.base != "" {
		g.oauth = g.newAuthServer()
	}
	g.offerDiscovery()
	g.pool.Start()
	if g.File != "" {
		g.watchFile(ctx)
	}
	if g.env.Site.Addr != "" {
		g.readRevocations(ctx)
		g.background.Go(func() { g.watchValidity(ctx) })
	}
	return g.checkNames(ctx)
}

func (g *gateway) close() error {
	g.background.Wait()
	if g.meaning != nil {
		g.meaning.Close()
	}
	return errors.Join(g.pool.Close(), g.store.Close())
}

func (g *gateway) offerDiscovery() {
	if g.plan().discovery {
		g.setTools(g.discoveryTools())
	}
}

func (g *gateway) setTools(tools []tool.Tool) {
	if err := g.host.SetTools(tools); err != nil {
		g.env.Log.Error("some tools cannot be offered", "error", err)
	}
}

// ready returns when every server has connected or failed, or has been waited for long enough.
func (g *gateway) ready(ctx context.Context) { g.pool.Ready(ctx, g.StartWait) }

// checkNames reports a name in MCP_TOOLS or MCP_CONFIRM that is wrong. One that may belong to a server which is down is let pass.
func (g *gateway) checkNames(ctx context.Context) error {
	common := g.env.Common
	if len(common.Tools)+len(common.Confirm) == 0 {
		return nil
	}
	g.ready(ctx)
	mayComeLater := func(name string) bool {
		return slices.ContainsFunc(g.pool.Servers(), func(s *proxy.Server) bool {
			return !s.Disabled && s.Err() != nil && strings.Contains(strings.ToLower(name), strings.ToLower(s.Prefix))
		})
	}
	offered, _ := g.pool.Offers()
	tools := plainTools(offered)
	if !g.plan().discovery {
		return common.CheckNames(tools, mayComeLater)
	}
	// With discovery, MCP_TOOLS chooses between its two tools, while MCP_CONFIRM may name any.
	listed := serve.Common{Prefix: common.Prefix, Tools: common.Tools}
	confirmed := serve.Common{Prefix: common.Prefix, Confirm: common.Confirm}
	return errors.Join(
		listed.CheckNames(g.discoveryTools(), func(string) bool { return false }),
		confirmed.CheckNames(append(tools, g.discoveryTools()...), mayComeLater),
	)
}

func plainTools(tools []proxy.Tool) []tool.Tool {
	plain := make([]tool.Tool, len(tools))
	for i, t := range tools {
		plain[i] = t.Tool
	}
	return plain
}

// publish offers what the servers offer now.
func (g *gateway) publish() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.host == nil {
		return // doctor connects without serving
	}
	tools, prompts := g.pool.Offers()
	tools = slices.DeleteFunc(tools, func(t proxy.Tool) bool { return g.env.ReadOnly && t.Effect != tool.Reads })
	if !g.plan().discovery {
		g.setTools(plainTools(tools))
		tools = slices.DeleteFunc(tools, func(t proxy.Tool) bool { return !g.env.Common.Prefixed(t.Tool).IsSelected(g.env.Common.Tools) })
		for i, t := range tools {
			tools[i].Tool = g.env.Common.Prefixed(t.Tool)
		}
	}
	for i, t := range tools {
		tools[i].Tool = g.env.Common.Formatted(t.Tool)
	}
	g.tools = tools
	g.byName = map[string]proxy.Tool{}
	for _, t := range tools {
		g.byName[t.Name] = t
	}
	g.index = sync.OnceValue(func() *finder.Index { return newIndex(tools) })
	g.publishPrompts(prompts)
	g.publishResources()
}

func (g *gateway) named(name string) (proxy.Tool, bool) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	t, ok := g.byName[name]
	return t, ok
}

// isRelayed tells the servers' tools from the gateway's own.
func isRelayed(t tool.Tool) bool { return t.Definition != nil }
