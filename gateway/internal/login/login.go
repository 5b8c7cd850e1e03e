// Package login signs the gateway in to remote servers with OAuth, and keeps their tokens fresh.
package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/serve"
)

// requestTime bounds each request to an authorization server.
const requestTime = 15 * time.Second

// A record is what is kept for one server.
type record struct {
	Config   oauth2.Config `json:"config"`
	Token    *oauth2.Token `json:"token,omitempty"`
	Resource string        `json:"resource"`
	Issuer   string        `json:"issuer,omitempty"`
	// Granted has the scopes that were given, if the authorization server said.
	Granted string `json:"granted,omitempty"`
	// Challenge is how the server last refused us. It may ask for further scopes.
	Challenge []string `json:"challenge,omitempty"`
}

// Logins holds the gateway's sign-ins.
type Logins struct {
	records state.Table[record]
	secrets redact.Redactor
	client  *http.Client
}

// New returns the sign-ins in a store. Their tokens are added to secrets as they are used.
func New(store state.Store, secrets redact.Redactor) *Logins {
	return &Logins{state.Table[record]{Store: store, Kind: "logins", Lifetime: state.Forever}, secrets, &http.Client{Timeout: requestTime}}
}

// id includes the address, so that a token is never sent to another one.
func id(spec config.Server) string {
	address, _, _ := strings.Cut(spec.URL, "?")
	return spec.Name + " " + address
}

// Applies reports whether OAuth can be used for a server: it is remote, and its entry has no token.
func Applies(spec config.Server) bool {
	for name := range spec.Headers {
		if strings.EqualFold(name, "Authorization") {
			return false
		}
	}
	return spec.URL != ""
}

// A Visit sends the person to an address, and returns the query with which they came back.
type Visit func(ctx context.Context, address string) (url.Values, error)

// SignIn takes the person through a server's sign-in, which ends at the redirect address, and stores the tokens.
func (l *Logins) SignIn(ctx context.Context, spec config.Server, redirect string, visit Visit) error {
	if !Applies(spec) {
		return fmt.Errorf("the server %s takes no sign-in: it has no url, or a token of its own", spec.Name)
	}
	earlier, err := l.records.Get(ctx, id(spec))
	if err != nil {
		return err
	}
	if earlier == nil {
		earlier = &record{}
	}
	signedIn, err := l.authorize(ctx, spec, redirect, visit, earlier)
	if err != nil {
		return fmt.Errorf("signing in to %s: %w", spec.Name, err)
	}
	return l.records.Put(ctx, id(spec), signedIn)
}

func (l *Logins) authorize(ctx context.Context, spec config.Server, redirect string, visit Visit, earlier *record) (record, error) {
	request, challenge, err := l.challenge(ctx, spec, earlier.Challenge)
	if err != nil {
		return record{}, err
	}
	found, err := l.discover(ctx, request.URL, challenge)
	if err == nil {
		err = earlier.checkIssuer(spec.OAuth, found.issuer)
	}
	if err == nil {
		request.URL, err = url.Parse(found.name)
	}
	if err != nil {
		return record{}, err
	}
	if found.metadataURL != "" {
		challenge = append([]string{fmt.Sprintf("Bearer resource_metadata=%q", found.metadataURL)}, challenge...)
	}
	signedIn := record{Issuer: found.issuer}
	config := clientConfig(spec, redirect, found.issuer)
	config.Client = l.client
	config.ScopeFilter = func(asked []string) []string {
		if spec.OAuth.Scopes != nil && earlier.Token == nil {
			return spec.OAuth.Scopes
		}
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(asked, spec.OAuth.Scopes, earlier.Config.Scopes))))
	}
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		address, err := url.Parse(args.URL)
		if err != nil || address.Scheme != "https" && address.Scheme != "http" {
			return nil, errors.New("the sign-in page is no web address")
		}
		signedIn.Resource = address.Query().Get("resource")
		return fetchCode(ctx, visit, args.URL, found.issuer)
	}
	config.NewTokenSource = func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		signedIn.Config = *config
		signedIn.Token = token
		signedIn.Granted, _ = token.Extra("scope").(string)
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return record{}, err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": challenge}, Body: http.NoBody}
	err = handler.Authorize(ctx, request, refusal)
	return signedIn, err
}

// checkIssuer keeps a server from having a client's secret sent elsewhere, by naming another authorization server.
func (r *record) checkIssuer(oauth config.OAuth, named string) error {
	trusted := oauth.Issuer
	if trusted == "" && oauth.ClientID != "" && oauth.ClientID == r.Config.ClientID {
		trusted = r.Issuer
	}
	if trusted != "" && !sameIssuer(trusted, named) {
		return fmt.Errorf("it names the authorization server %.200s, but its client belongs to %s; if that is right, make it the oauth issuer",
			named, trusted)
	}
	return nil
}

// clientConfig offers each way to name a client that the entry allows. The SDK takes the best that the server has.
func clientConfig(spec config.Server, redirect, issuer string) *auth.AuthorizationCodeHandlerConfig {
	options := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcps gateway", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
	}
	if spec.OAuth.MetadataURL != "" && spec.OAuth.ClientID == "" { // the SDK would prefer it, against the specification
		options.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: spec.OAuth.MetadataURL}
	}
	if spec.OAuth.ClientID != "" {
		options.PreregisteredClient = &oauthex.ClientCredentials{ClientID: spec.OAuth.ClientID, Issuer: issuer}
		if spec.OAuth.ClientSecret != "" {
			options.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: spec.OAuth.ClientSecret}
		}
	}
	return options
}

func fetchCode(ctx context.Context, visit Visit, address, issuer string) (*auth.AuthorizationResult, error) {
	query, err := visit(ctx, address)
	if err != nil {
		return nil, err
	}
	if query.Get("code") == "" && query.Has("iss") && !sameIssuer(query.Get("iss"), issuer) {
		return nil, errors.New("the answer is from another authorization server")
	}
	if query.Get("code") == "" {
		reason := fmt.Sprintf("%.100s %.300s", query.Get("error"), query.Get("error_description"))
		return nil, fmt.Errorf("it was refused: %s", strings.TrimSpace(reason))
	}
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}

// challenge returns the WWW-Authenticate header that says where to sign in: the last one, or else the answer to a request without a token.
func (l *Logins) challenge(ctx context.Context, spec config.Server, last []string) (*http.Request, []string, error) {
	method, body := http.MethodPost, io.Reader(strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":`+
		`{"protocolVersion":"`+serve.LastWithHandshake+`","capabilities":{},"clientInfo":{"name":"mcps","version":"1"}}}`))
	if spec.SSE {
		method, body = http.MethodGet, nil
	}
	request, err := http.NewRequestWithContext(ctx, method, spec.URL, body)
	if err != nil || len(last) > 0 {
		return request, last, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := l.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	return request, response.Header.Values("WWW-Authenticate"), nil
}
