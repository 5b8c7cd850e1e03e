package main

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/httpserver"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	callbackPath         = "/oauth/callback"
)

// routes is all that the gateway serves over HTTP.
func (g *gateway) routes(auth *httpserver.Auth, protocol http.Handler) http.Handler {
	g.auth = auth
	mux := http.NewServeMux()
	for _, path := range httpserver.ProtocolPaths() {
		mux.Handle(path, g.requireClient(protocol))
	}
	mux.HandleFunc("/metrics", g.serveMetrics)
	mux.Handle(callbackPath, &g.callbacks)
	mux.Handle("/", g.dashboard())
	// Clients look here after a 401. Without a public address they must be told that there is no OAuth.
	oauth := http.NotFoundHandler()
	if g.base != "" {
		oauth = g.oauthRoutes()
	}
	mux.Handle("/.well-known/", oauth)
	mux.Handle("/oauth/", oauth)
	return g.withoutPrefix(mux)
}

func (g *gateway) newAuthServer() *authserver.Server {
	return authserver.New(authserver.Options{
		URL: g.base, Store: g.store, SignIn: g.signIn, IsCurrent: g.isCurrent,
		Guard: httpclient.Guard{AllowPrivate: g.AllowPrivate, Setting: "GATEWAY_ALLOW_PRIVATE_URLS"},
	})
}

func (g *gateway) oauthRoutes() http.Handler {
	own := g.oauth.Handler()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		provider := g.plan().provider
		path, isResourceMetadata := strings.CutPrefix(r.URL.Path, resourceMetadataPath)
		resource := g.base + strings.TrimSuffix(strings.TrimPrefix(path, g.pathPrefix), "/")
		switch {
		case isResourceMetadata && slices.Contains(authserver.Resources(g.base), resource):
			issuer := g.base
			if provider != nil {
				issuer = provider.Issuer
			}
			reply(w, map[string]any{
				"resource": resource, "resource_name": "mcps gateway",
				"authorization_servers": []string{issuer}, "bearer_methods_supported": []string{"header"},
			})
		case provider == nil:
			own.ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	})
}

// withoutPrefix serves a proxy that leaves the public address's path on the request as well as one that takes it off.
func (g *gateway) withoutPrefix(mux *http.ServeMux) http.Handler {
	if g.pathPrefix == "" {
		return mux
	}
	stripped := http.StripPrefix(g.pathPrefix, mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, g.pathPrefix+"/") {
			stripped.ServeHTTP(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}
