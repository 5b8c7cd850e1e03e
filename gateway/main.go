// Gateway is an MCP server that puts other servers behind one endpoint.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/gateway/internal/login"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/store/datadir"
)

// firstWait is how long a list waits for a server that has never been started, unless GATEWAY_START_WAIT is set.
const firstWait = 20 * time.Second

type config struct {
	File settings.Path `env:"GATEWAY_CONFIG" flag:"config" is:"required" example:"/path/to/gateway.yaml" help:"The YAML or JSON file that lists the servers."`

	StartWait time.Duration `env:"GATEWAY_START_WAIT" default:"3" help:"How long a list of tools waits for slow servers. Unless it is set, a new one gets 20 seconds."`
	PublicURL settings.URL  `env:"GATEWAY_PUBLIC_URL"             help:"The address at which people reach the gateway. It turns OAuth on."                             is:"strict"`

	StateDir    settings.Path   `env:"GATEWAY_STATE_DIR"    help:"The folder for sign-ins and approvals; by default gateway in the data folder."`
	DatabaseURL settings.Secret `env:"GATEWAY_DATABASE_URL" help:"Keep those in PostgreSQL instead, to share them between gateways."`

	AllowPrivate bool `env:"GATEWAY_ALLOW_PRIVATE_URLS" is:"strict" help:"Let an OAuth client name a metadata document on a private address."`

	Model model.Settings
}

func main() {
	// Relaying makes much garbage and keeps little, so collecting at the usual pace would slow every call.
	debug.SetGCPercent(300)
	// The OAuth library logs here, past MCP_LOG_LEVEL and the hiding of secrets. Clients get its errors anyway.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	serve.MainUntil(server(), os.Interrupt, syscall.SIGTERM) // SIGHUP reloads
}

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "gateway", Summary: "Puts any MCP servers behind one endpoint, with keys, tool search and a dashboard.", Setup: setup,
		Commands: []serve.Command[config]{
			{Name: "key", Args: "add NAME", Help: "Make a token, show it once, and put its hash into the file.", Run: addKey},
			{Name: "login", Args: "SERVER", Help: "Sign the gateway in to a remote server, with OAuth.", Run: logIn},
			model.Command(model.Embeds, func(c config) model.Settings { return c.Model }),
		},
	}
}

func (c config) openStore(env serve.Env) state.Store {
	if c.DatabaseURL != "" {
		return state.InDatabase("GATEWAY_DATABASE_URL", c.DatabaseURL)
	}
	return state.InFolder(datadir.Path(c.StateDir, "gateway", env.Environ))
}

func setup(c config, env serve.Env) (serve.App, error) {
	g := &gateway{config: c, env: env, store: c.openStore(env), metrics: newMetrics()}
	if err := g.setPublicURL(); err != nil {
		return serve.App{}, err
	}
	p := &plan{discovery: true} // without a file, its two tools are what can say so
	if c.File != "" {
		var err error
		p, err = g.readPlan()
		if err != nil {
			return serve.App{}, fmt.Errorf("GATEWAY_CONFIG: %w", err)
		}
	}
	g.current.Store(p)
	g.meaning = newMeaning(c.Model, env)
	g.logins = login.New(g.store, env.Secrets)
	g.pool = proxy.NewPool(p.servers, g.poolOptions())
	env.Site.OwnSignIns = len(p.keys) > 0
	env.Site.Routes = g.routes
	return serve.App{
		Start: g.start, Close: g.close, Checks: g.checks(),
		Protocol: mcp.ServerOptions{
			SubscribeHandler: g.subscribe, UnsubscribeHandler: g.unsubscribe,
			Capabilities: &mcp.ServerCapabilities{
				Tools: &mcp.ToolCapabilities{ListChanged: true}, Prompts: &mcp.PromptCapabilities{ListChanged: true},
				Resources: &mcp.ResourceCapabilities{ListChanged: true, Subscribe: true}, Completions: &mcp.CompletionCapabilities{},
			},
		},
	}, nil
}

func (g *gateway) poolOptions() proxy.Options {
	env := g.env
	options := proxy.Options{
		Environ: env.Environ, Log: env.Log, Limit: env.Limit, Version: env.Version, Secrets: env.Secrets,
		Prefix: env.Common.Prefix, ResultFormat: env.Common.ResultFormat, Questions: true,
		Variables: g.variables, Sign: g.logins.Sign, Changed: g.publish, Updated: g.announce,
	}
	if cache := datadir.Cache(env.Environ); cache != "" {
		options.Listings = filepath.Join(cache, "gateway")
	}
	if env.Environ.Get("GATEWAY_START_WAIT") == "" {
		options.FirstWait = firstWait
	}
	return options
}

// setPublicURL checks the address, and lets requests in that come by it.
func (g *gateway) setPublicURL() error {
	if g.PublicURL == "" {
		return nil
	}
	g.base = strings.TrimSuffix(string(g.PublicURL), "/mcp")
	address, _ := url.Parse(g.base) // the setting has been checked
	if address.Scheme != "https" && !isLoopback(address) {
		return errors.New("GATEWAY_PUBLIC_URL must start with https://, unless it is on loopback, because OAuth sends tokens to it")
	}
	site := g.env.Site
	if site.NoAuth {
		return errors.New("MCP_HTTP_NO_AUTH is set beside GATEWAY_PUBLIC_URL; remove one of them")
	}
	g.pathPrefix = address.Path
	site.Hosts = append(site.Hosts, address.Host)
	site.Origins = append(site.Origins, settings.URL(address.Scheme+"://"+address.Host))
	return nil
}

func (g *gateway) checks() []serve.Check {
	names := func(ctx context.Context) (string, error) {
		return "all known", errors.Join(g.checkNames(ctx), g.checkPatterns())
	}
	checks := append(g.pool.Checks(), serve.Check{Name: "names", Run: names})
	if g.env.Site.Addr != "" {
		checks = append(checks, serve.Check{Name: "state", Run: g.store.Describe})
	}
	if g.plan().discovery {
		checks = append(checks, g.Model.Check(model.Embeds, g.env))
	}
	if provider := g.plan().provider; provider != nil {
		connect := func(ctx context.Context) (string, error) { return provider.Issuer, provider.Connect(ctx) }
		checks = append(checks, serve.Check{Name: "oidc", Run: connect})
	}
	return checks
}
