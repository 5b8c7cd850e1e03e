// Package authserver lets clients sign in with OAuth, by the MCP authorization
// specification. A person allows a client with their key's token, and the client
// then acts as that key. The endpoints, with their checks of redirect addresses
// and PKCE, are zitadel/oidc's. This package keeps the grants.
package authserver

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/httpclient"
)

const (
	scope         = "mcp"
	authorizePath = "/oauth/authorize"
	consentPath   = "/oauth/consent"
	tokenPath     = "/oauth/token"
	revokePath    = "/oauth/revoke"
	registerPath  = "/oauth/register"
	maxForm       = 64 << 10
)

// An Owner is who allowed a client: a key, and the token that it had at the time.
type Owner struct {
	Key         string `json:"key"`
	Fingerprint string `json:"fingerprint"`
}

// Options are what a Server needs from the gateway.
type Options struct {
	// URL is the gateway's public address, which is also the issuer.
	URL   string
	Store state.Store
	// Guard is for the metadata documents that clients name.
	Guard httpclient.Guard
	// SignIn checks what a person typed on the consent page.
	SignIn func(r *http.Request, user, secret string) (Owner, error)
	// IsCurrent reports whether the key still exists, with that token.
	IsCurrent func(Owner) bool
}

// A Server is the authorization server.
type Server struct {
	op.UnimplementedServer
	options   Options
	grants    state.Table[Grant]
	fetcher   *httpclient.Fetcher
	documents *httpclient.Cache[*client]
	endpoints http.Handler
}

// New returns a Server, and touches nothing.
func New(options Options) *Server {
	s := &Server{
		options:   options,
		grants:    state.Table[Grant]{Store: options.Store, Kind: "grants", Lifetime: refreshLifetime},
		fetcher:   httpclient.NewFetcher(options.Guard, httpclient.Service{Timeout: 10 * time.Second, MaxReply: maxForm, Attempts: 1}),
		documents: httpclient.NewCache[*client](100, 5*time.Minute),
	}
	endpoints := op.Endpoints{
		Authorization: op.NewEndpoint(authorizePath),
		Token:         op.NewEndpoint(tokenPath),
		Revocation:    op.NewEndpoint(revokePath),
	}
	s.endpoints = op.RegisterServer(s, endpoints, op.WithServerCORSOptions(nil)) // the gateway's own guard decides on origins
	return s
}

// Handler serves the server's metadata and everything under /oauth/.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", s.serveMetadata)
	mux.HandleFunc("GET /.well-known/oauth-authorization-server/", s.serveMetadata)
	mux.HandleFunc("POST "+registerPath, s.register)
	mux.HandleFunc("GET "+consentPath, func(w http.ResponseWriter, r *http.Request) { s.showConsent(w, r, http.StatusOK, "") })
	mux.HandleFunc("POST "+consentPath, s.takeConsent)
	mux.HandleFunc("GET "+authorizePath, s.authorize)
	mux.Handle("POST "+tokenPath, s.endpoints)
	mux.Handle("POST "+revokePath, s.endpoints)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		http.MaxBytesHandler(mux, maxForm).ServeHTTP(w, r)
	})
}

func (s *Server) serveMetadata(w http.ResponseWriter, _ *http.Request) {
	base := s.options.URL
	writeJSON(w, http.StatusOK, map[string]any{
		"issuer":                                         base,
		"authorization_endpoint":                         base + authorizePath,
		"token_endpoint":                                 base + tokenPath,
		"revocation_endpoint":                            base + revokePath,
		"registration_endpoint":                          base + registerPath,
		"scopes_supported":                               []string{scope},
		"response_types_supported":                       []string{"code"},
		"grant_types_supported":                          grantTypes(),
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          []string{"none"},
		"revocation_endpoint_auth_methods_supported":     []string{"none"},
		"client_id_metadata_document_supported":          true,
		"authorization_response_iss_parameter_supported": true,
	})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}

// Resources lists the addresses by which a gateway at base is known as a resource.
func Resources(base string) []string {
	return []string{base + "/mcp", base, base + "/api/mcp", base + "/sse"}
}

// areOurs reports whether a request names no resource but this one.
func (s *Server) areOurs(resources []string) bool {
	return !slices.ContainsFunc(resources, func(resource string) bool {
		return !slices.ContainsFunc(Resources(s.options.URL), func(own string) bool { return canonical(own) == canonical(resource) })
	})
}

// canonical leaves out of an address what makes it no other resource: a query, a closing slash, and capitals before the path.
func canonical(resource string) string {
	address, err := url.Parse(resource)
	if err != nil {
		return resource
	}
	return strings.ToLower(address.Scheme+"://"+address.Host) + strings.TrimSuffix(address.Path, "/")
}

// Grants lists the clients that are signed in.
func (s *Server) Grants(ctx context.Context) ([]Grant, error) {
	grants, err := s.grants.List(ctx)
	return slices.DeleteFunc(grants, func(g Grant) bool { return g.Refresh == "" || !s.holds(&g) }), err
}

// Revoke signs a client out.
func (s *Server) Revoke(ctx context.Context, grantID string) error {
	return s.grants.Delete(ctx, grantID)
}
