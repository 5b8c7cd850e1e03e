package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/dashboard"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/gateway/internal/login"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/search/model/modelcmd"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/system/background"
)

// A gateway wires the parts together, and starts and ends them.
type gateway struct {
	options
	env     serve.Env
	address publicAddress

	store     state.Store
	access    *access.Access
	activity  *activity.Recorder
	fleet     *fleet.Fleet
	logins    *login.Logins
	callbacks login.Callbacks
	relay     *relay
	reloader  *reloader

	life       context.Context //nolint:containedctx // A sign-in to a server outlasts the request that began it.
	background sync.WaitGroup
}

func newGateway(o options, env serve.Env) (*gateway, error) {
	address, err := o.publicAddress(env.Site)
	if err != nil {
		return nil, err
	}
	g := &gateway{options: o, env: env, address: address, store: o.openStore(env)}
	g.access = access.New(access.Options{
		Site: env.Site, Store: g.store, Log: env.Log, Secrets: env.Secrets, ToolPrefix: env.Common.Prefix, PublicURL: address.base,
		Guard: httpclient.Guard{AllowPrivate: o.AllowPrivate, Setting: "GATEWAY_ALLOW_PRIVATE_URLS"},
		Ended: func(key string) { g.fleet.End(key) },
	})
	file := &config.File{Discovery: true} // without a file, its two tools are what can say so
	if o.File != "" {
		file, err = o.readFile(env)
	}
	if err == nil {
		err = g.access.SetFile(file)
	}
	if err != nil {
		return nil, fmt.Errorf("GATEWAY_CONFIG: %w", err)
	}
	env.Site.OwnSignIns = len(file.Keys) > 0
	g.logins = login.New(g.store, env.Secrets)
	g.activity = activity.New(activity.Options{
		Secrets:    env.Secrets,
		KeepsCalls: func() bool { return g.access.Keys.File().Dashboard },
		ServerOf:   func(name string) (string, bool) { return g.relay.tools.serverOf(name) },
	})
	g.fleet = fleet.New(file.Servers, g.fleetOptions())
	g.relay = newRelay(&hub{env: env, access: g.access, fleet: g.fleet}, g.activity, newMeaning(o.Model, env))
	g.reloader = &reloader{path: string(o.File), env: env, access: g.access, fleet: g.fleet}
	g.reloader.last.Store(&dashboard.Reload{Time: time.Now()})
	return g, nil
}

func (g *gateway) fleetOptions() fleet.Options {
	env := g.env
	options := fleet.Options{
		Options: proxy.Options{
			Environ: env.Environ, Log: env.Log, Limit: env.Limit, Version: env.Version, Secrets: env.Secrets,
			Prefix: env.Common.Prefix, ResultFormat: env.Common.ResultFormat, Toolset: env.Common.Toolset, Questions: true,
		},
		StartWait: g.StartWait, Variables: g.access.Keys.Variables, Sign: g.logins.Sign,
		Changed: func() { g.relay.publish() },
		Updated: func(s *proxy.Server, uri string) { g.relay.resources.announce(s, uri) },
	}
	if cache := datadir.Cache(env.Environ); cache != "" {
		options.Listings = filepath.Join(cache, "gateway")
	}
	if env.Environ.Get("GATEWAY_START_WAIT") == "" {
		options.FirstWait = firstWait
	}
	return options
}

func (g *gateway) start(ctx context.Context, host *serve.Host) error {
	g.life = ctx
	own := []tool.Step{g.relay.discovery.unwrapCall, steps.Prepare}
	if g.env.Site.Addr != "" { // on stdio nobody could look
		own = append(own, g.activity.Step)
	}
	host.Use(append(own, g.access.Steps()...)...)
	host.MCP.AddReceivingMiddleware(append([]mcp.Middleware{g.access.Limits.Middleware}, g.relay.middleware()...)...)
	g.relay.host = host
	g.fleet.Start()
	if g.File != "" {
		g.background.Go(background.Safe(g.reloader.watch(ctx)))
	}
	if g.env.Site.Addr != "" {
		g.access.Enforce(ctx)
		g.background.Go(background.Safe(func() { g.access.Watch(ctx) }))
	}
	return g.relay.checkNames(ctx)
}

func (g *gateway) close() error {
	g.background.Wait()
	g.relay.discovery.close()
	return errors.Join(g.fleet.Close(), g.store.Close())
}

func (g *gateway) checks() []serve.Check {
	names := func(ctx context.Context) (string, error) {
		problems := []error{g.relay.checkNames(ctx)}
		for _, problem := range g.access.Rights.Problems() {
			problems = append(problems, errors.New(problem))
		}
		return "all known", errors.Join(problems...)
	}
	checks := append(g.fleet.Checks(), serve.Check{Name: "names", Run: names})
	if g.env.Site.Addr != "" {
		checks = append(checks, serve.Check{Name: "state", Run: g.store.Describe})
	}
	if g.access.Keys.File().Discovery {
		checks = append(checks, modelcmd.Check(g.Model, model.Embeds, g.env))
	}
	if provider := g.access.Door.Provider(); provider != nil {
		connect := func(ctx context.Context) (string, error) { return provider.Issuer, provider.Connect(ctx) }
		checks = append(checks, serve.Check{Name: "oidc", Run: connect})
	}
	return checks
}
