package authserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	discovery "github.com/zitadel/oidc/v3/pkg/client"
	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/client/rs"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// introspectionTime is how long the provider's word on an opaque token is trusted.
const introspectionTime = 30 * time.Second

// scopesTime is how long a client that is not signed in waits for the provider's metadata.
const scopesTime = 2 * time.Second

// ProviderConfig describes the user's own OpenID provider.
type ProviderConfig struct {
	Issuer   string
	Audience string // "" for the gateway's own address
	Claim    string // whose value chooses the key; dots lead into objects
	Scopes   string // for clients to ask for, with spaces between; "" for those that the claim needs
	// With these, tokens are sent to the provider's introspection endpoint, and so need not be JWTs.
	ClientID, ClientSecret string
}

// A Provider checks the access tokens of an OpenID provider.
type Provider struct {
	ProviderConfig
	audiences    []string
	client       *http.Client
	introspected *httpclient.Cache[*jsontree.Node]

	mu        sync.Mutex
	verifier  *op.AccessTokenVerifier // nil until the provider's metadata has been read
	resource  rs.ResourceServer
	supported atomic.Pointer[[]string] // its scopes, which can be read while a connection is tried
}

// NewProvider returns a Provider for a gateway at the given public address. It touches no network.
func NewProvider(config ProviderConfig, base string) *Provider {
	p := &Provider{
		ProviderConfig: config, audiences: Resources(base), client: &http.Client{Timeout: 10 * time.Second},
		introspected: httpclient.NewCache[*jsontree.Node](1000, introspectionTime),
	}
	if config.Audience != "" {
		p.audiences = []string{strings.TrimSuffix(config.Audience, "/")}
	}
	return p
}

// Connect reads the provider's metadata, unless that has been done.
func (p *Provider) Connect(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.verifier != nil {
		return nil
	}
	metadata, err := discovery.Discover(ctx, p.Issuer, p.client)
	if err == nil && p.ClientID != "" {
		p.resource, err = rs.NewResourceServerClientCredentials(ctx, p.Issuer, p.ClientID, p.ClientSecret, rs.WithClient(p.client))
	}
	if err != nil {
		return fmt.Errorf("the OpenID provider %s: %w", p.Issuer, err)
	}
	// These are all the algorithms with a public key. With a shared one, anybody who knew the provider's keys could sign.
	algorithms := op.WithSupportedAccessTokenSigningAlgorithms(
		"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
	p.verifier = op.NewAccessTokenVerifier(p.Issuer, rp.NewRemoteKeySet(p.client, metadata.JwksURI), algorithms)
	p.supported.Store(&metadata.ScopesSupported)
	return nil
}

// WantedScopes returns the scopes that a client should ask for. Many providers refuse a request with none, or leave the claim out.
func (p *Provider) WantedScopes(ctx context.Context) []string {
	if p.Scopes != "" {
		return strings.Fields(p.Scopes)
	}
	scopes := []string{"openid"}
	ctx, cancel := context.WithTimeout(ctx, scopesTime)
	defer cancel()
	if p.supported.Load() == nil && p.Connect(ctx) != nil {
		return scopes
	}
	scope := p.Claim
	if slices.Contains([]string{"name", "nickname", "preferred_username"}, p.Claim) {
		scope = "profile"
	}
	if slices.Contains(*p.supported.Load(), scope) {
		scopes = append(scopes, scope)
	}
	return scopes
}

// MayHaveIssued tells from its form whether a secret could be one of the provider's tokens.
func (p *Provider) MayHaveIssued(secret string) bool {
	return p.ClientID != "" || strings.Count(secret, ".") == 2
}

// Check returns the values of the claim in a token that is meant for this gateway.
func (p *Provider) Check(ctx context.Context, token string) ([]string, error) {
	if err := p.Connect(ctx); err != nil {
		return nil, err
	}
	claims, err := p.claims(ctx, token)
	if err != nil {
		return nil, err
	}
	isOurs := func(audience string) bool { return slices.Contains(p.audiences, strings.TrimSuffix(audience, "/")) }
	if !slices.ContainsFunc(values(claims.Get("aud")), isOurs) {
		return nil, fmt.Errorf("%w: its audience is not %s", ErrBadToken, p.audiences[0])
	}
	if p.Claim == "email" && claims.Text("email_verified") == "false" {
		return nil, fmt.Errorf("%w: its email is not verified", ErrBadToken)
	}
	claim := claims.Get(p.Claim)
	if claim == nil {
		claim = claims
		for key := range strings.SplitSeq(p.Claim, ".") {
			claim = claim.Get(key)
		}
	}
	return values(claim), nil
}

func (p *Provider) claims(ctx context.Context, token string) (*jsontree.Node, error) {
	if strings.Count(token, ".") == 2 {
		claims, err := op.VerifyAccessToken[*oidc.AccessTokenClaims](ctx, token, p.verifier)
		// The library calls this a bad signature too, and a client would then drop a sound token.
		if err != nil && strings.Contains(err.Error(), "unable to fetch key") {
			return nil, fmt.Errorf("the keys of the OpenID provider %s: %w", p.Issuer, err)
		}
		if err != nil {
			return nil, errors.Join(ErrBadToken, err)
		}
		return jsontree.From(claims.Claims), nil
	}
	claims, known := p.introspected.Get(hash(token))
	if !known {
		answer, err := rs.Introspect[*oidc.IntrospectionResponse](ctx, p.resource, token)
		if err != nil {
			return nil, fmt.Errorf("the OpenID provider %s: %w", p.Issuer, err)
		}
		claims = jsontree.From(answer.Claims)
		p.introspected.Put(hash(token), claims)
	}
	if claims.Text("active") != "true" {
		return nil, ErrBadToken
	}
	return claims, nil
}

// values returns a claim that is one value or a list of them.
func values(claim *jsontree.Node) (all []string) {
	claim.Each(func(n *jsontree.Node) {
		if n.Kind == jsontree.String || n.Kind == jsontree.Number {
			all = append(all, n.Value)
		}
	})
	return all
}
