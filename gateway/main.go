// Gateway is an MCP server that puts other servers behind one endpoint.
package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/proxy"
)

type config struct {
	File      settings.Path `env:"GATEWAY_CONFIG" flag:"config" is:"required" example:"/path/to/gateway.yaml" help:"The YAML or JSON file that lists the servers."`
	StartWait time.Duration `env:"GATEWAY_START_WAIT" default:"3" help:"How long the first list of tools waits for slow servers."`
}

func main() {
	// Relaying makes much garbage and keeps little, so collecting at the usual pace would slow every call.
	debug.SetGCPercent(300)
	serve.Main(server())
}

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "gateway", Summary: "Puts any MCP servers behind one endpoint, with keys, tool search and a dashboard.", Setup: setup,
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	p := plan{discovery: true} // without a file, its two tools are what can say so
	if c.File != "" {
		var err error
		p, err = readPlan(string(c.File), env.Environ)
		if err != nil {
			return serve.App{}, fmt.Errorf("GATEWAY_CONFIG: %w", err)
		}
	}
	g := &gateway{plan: p, env: env, startWait: c.StartWait}
	g.pool = proxy.NewPool(p.servers, proxy.Options{
		Environ: env.Environ, Log: env.Log, Limit: env.Limit, Version: env.Version, Secrets: env.Secrets, Prefix: env.Common.Prefix,
		ResultFormat: env.Common.ResultFormat, Questions: true, Changed: g.publish, Updated: g.announce,
	})
	env.Site.Keys = p.tokens()
	for _, key := range env.Site.Keys {
		env.Secrets.Add(key.Token)
	}
	if p.dashboard {
		env.Site.Pages = g.dashboard()
	}
	names := serve.Check{Name: "names", Run: func(ctx context.Context) (string, error) { return "all known", g.checkNames(ctx) }}
	return serve.App{
		Start: g.start, Close: g.pool.Close, Checks: append(g.pool.Checks(), names),
		Protocol: mcp.ServerOptions{
			SubscribeHandler: g.subscribe, UnsubscribeHandler: g.unsubscribe,
			Capabilities: &mcp.ServerCapabilities{
				Tools: &mcp.ToolCapabilities{ListChanged: !p.discovery}, Prompts: &mcp.PromptCapabilities{ListChanged: true},
				Resources: &mcp.ResourceCapabilities{ListChanged: true, Subscribe: true}, Completions: &mcp.CompletionCapabilities{},
			},
		},
	}, nil
}
