package access

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/config"
)

const resourceMetadataPath = "/.well-known/oauth-protected-resource"

// Provider returns the user's own OpenID provider, or nil.
func (d *Door) Provider() *authserver.Provider { return d.provider.Load() }

// setProvider keeps one that is unchanged, with the signing keys that it has fetched.
func (d *Door) setProvider(c authserver.ProviderConfig) {
	switch old := d.provider.Load(); {
	case c.Issuer == "":
		d.provider.Store(nil)
	case old == nil || old.ProviderConfig != c:
		d.provider.Store(authserver.NewProvider(c, d.base))
	}
}

// IssuesTokens reports whether clients sign in with the gateway's own OAuth.
func (d *Door) IssuesTokens() bool { return d.oauth != nil && d.Provider() == nil }

// Clients returns the OAuth sign-ins that a key may see.
func (d *Door) Clients(ctx context.Context, viewer *config.Key) ([]authserver.Grant, error) {
	if d.oauth == nil {
		return nil, nil
	}
	grants, err := d.oauth.Grants(ctx)
	return slices.DeleteFunc(grants, func(grant authserver.Grant) bool { return !viewer.Sees(grant.Key) }), err
}

// RevokeClient ends one of those, with its open requests.
func (d *Door) RevokeClient(ctx context.Context, id string) error {
	defer d.endRevokedClients(ctx)
	return d.oauth.Revoke(ctx, id)
}

func (d *Door) endRevokedClients(ctx context.Context) {
	grants := sync.OnceValues(func() ([]authserver.Grant, error) { return d.oauth.Grants(ctx) })
	d.requests.end(func(id Identity) bool {
		if id.grant == "" {
			return false
		}
		all, err := grants()
		return err == nil && !slices.ContainsFunc(all, func(grant authserver.Grant) bool { return grant.ID == id.grant })
	})
}

// OAuthRoutes serves the metadata and, unless the user has a provider, the authorization server.
// Clients look here after a 401, so without a public address they are told that there is no OAuth.
func (d *Door) OAuthRoutes(pathPrefix string) http.Handler {
	if d.oauth == nil {
		return http.NotFoundHandler()
	}
	own := d.oauth.Handler()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		provider := d.provider.Load()
		path, isResourceMetadata := strings.CutPrefix(r.URL.Path, resourceMetadataPath)
		resource := d.base + strings.TrimSuffix(strings.TrimPrefix(path, pathPrefix), "/")
		switch {
		case isResourceMetadata && slices.Contains(authserver.Resources(d.base), resource):
			metadata := map[string]any{
				"resource": resource, "resource_name": "mcps gateway",
				"authorization_servers": []string{d.base}, "bearer_methods_supported": []string{"header"},
			}
			if provider != nil {
				metadata["authorization_servers"] = []string{provider.Issuer}
				metadata["scopes_supported"] = provider.WantedScopes(r.Context())
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(metadata)
		case provider == nil:
			own.ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	})
}
