package main

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/dashboard"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

const callbackPath = "/oauth/callback"

// A publicAddress is where people reach the gateway. Both parts are "" if that has not been said.
type publicAddress struct{ base, pathPrefix string }

// publicAddress checks GATEWAY_PUBLIC_URL, and lets requests in that come by it.
func (c options) publicAddress(site *httpserver.Site) (publicAddress, error) {
	if c.PublicURL == "" {
		return publicAddress{}, nil
	}
	base := strings.TrimSuffix(string(c.PublicURL), "/mcp")
	address, _ := url.Parse(base) // the setting has been checked
	if address.Scheme != "https" && !isLoopback(address) {
		return publicAddress{}, errors.New("GATEWAY_PUBLIC_URL must start with https://, unless it is on loopback, " +
			"because OAuth sends tokens to it")
	}
	if site.NoAuth {
		return publicAddress{}, errors.New("MCP_HTTP_NO_AUTH is set beside GATEWAY_PUBLIC_URL; remove one of them")
	}
	site.Hosts = append(site.Hosts, address.Host)
	site.Origins = append(site.Origins, settings.URL(address.Scheme+"://"+address.Host))
	return publicAddress{base, address.Path}, nil
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

// routes is all that the gateway serves over HTTP.
func (g *gateway) routes(common *httpserver.Auth, protocol http.Handler) http.Handler {
	door := g.access.Door
	door.Open(common)
	mux := http.NewServeMux()
	for _, path := range httpserver.ProtocolPaths() {
		mux.Handle(path, door.Require(protocol))
	}
	mux.HandleFunc("/metrics", g.serveMetrics)
	mux.Handle(callbackPath, &g.callbacks)
	mux.Handle("/", dashboard.New(dashboard.Options{
		Access: g.access, Activity: g.activity, Fleet: g.fleet, Store: g.store, Site: g.env.Site, Log: g.env.Log, Secrets: g.env.Secrets,
		Call: g.relay.host.Call, LastReload: g.reloader.last.Load, SignInTo: g.signInTo, PublicURL: g.address.base,
		Search: g.relay.discovery.namesFor,
	}))
	oauth := door.OAuthRoutes(g.address.pathPrefix)
	mux.Handle("/.well-known/", oauth)
	mux.Handle("/oauth/", oauth)
	return g.address.withoutPrefix(mux)
}

// withoutPrefix serves a proxy that leaves the public address's path on the request as well as one that takes it off.
func (a publicAddress) withoutPrefix(mux *http.ServeMux) http.Handler {
	if a.pathPrefix == "" {
		return mux
	}
	stripped := http.StripPrefix(a.pathPrefix, mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, a.pathPrefix+"/") {
			stripped.ServeHTTP(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

// serveMetrics takes the file's metrics_token, which opens nothing else, or an administrator's token.
func (g *gateway) serveMetrics(w http.ResponseWriter, r *http.Request) {
	user, secret := httpserver.Credentials(r)
	if token := g.access.Keys.File().MetricsToken; token == "" || config.HashOf(token) != config.HashOf(secret) {
		owner, err := g.access.Door.SignIn(r, user, secret)
		if err != nil {
			access.Refuse(w, httpserver.Challenge, err)
			return
		}
		if !g.access.Keys.Of(tool.WithCaller(r.Context(), owner.Key)).Admin {
			http.Error(w, "metrics need the metrics_token, or an administrator's key", http.StatusForbidden)
			return
		}
	}
	usable := map[string]bool{}
	for _, m := range g.fleet.Members() {
		if !m.Disabled {
			usable[m.Name] = m.Usable() && m.Status().Catalogue.Lack == ""
		}
	}
	g.activity.Metrics(usable, g.reloader.last.Load().Error == "").ServeHTTP(w, r)
}

// signInTo returns the address at which a person signs the gateway in to a server. The rest happens when they come back.
func (g *gateway) signInTo(server config.Server, base string) (address string, outcome <-chan error, err error) {
	redirect := cmp.Or(g.address.base, base) + callbackPath
	addresses, ended := make(chan string, 1), make(chan error, 1)
	g.background.Go(background.Safe(func() {
		var err error
		defer func() { ended <- err }()
		defer background.Recover(g.env.Log, &err)
		err = g.callbacks.Run(g.life, g.logins, server, redirect, func(address string) { addresses <- address })
		if err == nil {
			g.fleet.Restart(server.Name)
		}
	}))
	select {
	case address := <-addresses:
		return address, ended, nil
	case err := <-ended:
		return "", nil, err
	}
}
