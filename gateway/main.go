// Gateway is an MCP server that puts other servers behind one endpoint.
package main

import (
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
	return serve.Server[config]{Name: "gateway", Summary: "Puts any MCP servers behind one endpoint, with keys, tool search and a dashboard.", Setup: setup}
}

func setup(c config, env serve.Env) (serve.App, error) {
	p := plan{discovery: true} // without a file, its two tools are what can say so
	if c.File != "" {
		var err error
		if p, err = readPlan(string(c.File), env.Environ); err != nil {
			return serve.App{}, fmt.Errorf("GATEWAY_CONFIG: %w", err)
		}
	}
	g := &gateway{plan: p, env: env, startWait: c.StartWait}
	g.pool = proxy.NewPool(p.servers, proxy.Options{
		Environ: env.Environ, Log: env.Log, Limit: env.Limit, Version: env.Version, Changed: g.publish, Updated: g.announce,
	})
	app := serve.App{
		Start: g.start, Ready: g.ready, Close: g.pool.Close, Checks: g.pool.Checks(),
		Keys: p.tokens(), Hides: g.hides, Subscribe: g.subscribe, Unsubscribe: g.unsubscribe,
		Capabilities: &mcp.ServerCapabilities{
			Tools: &mcp.ToolCapabilities{ListChanged: !p.discovery}, Prompts: &mcp.PromptCapabilities{ListChanged: true},
			Resources: &mcp.ResourceCapabilities{ListChanged: true, Subscribe: true}, Completions: &mcp.CompletionCapabilities{},
		},
	}
	if p.discovery {
		app.Tools = g.discoveryTools()
	}
	if p.dashboard {
		app.Pages = g.dashboard
	}
	return app, nil
}
