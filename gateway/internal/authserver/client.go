package authserver

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// A registered client's id is this and its own metadata. Anybody may register, and
	// a client has no secret, so storing it would prove nothing and could fill the disk.
	idPrefix = "mcps_client_"
	maxID    = 4000
	maxName  = 80
)

// A client is a program that signs in. All are public: PKCE stands in for a secret.
type client struct {
	ID        string   `json:"client_id,omitempty"`
	Name      string   `json:"client_name,omitempty"`
	Redirects []string `json:"redirect_uris"`
}

func (c *client) check() error {
	if len(c.Redirects) == 0 {
		return errors.New("redirect_uris is empty")
	}
	for _, redirect := range c.Redirects {
		address, err := url.Parse(redirect)
		scripted := err == nil && slices.Contains([]string{"", "javascript", "data", "vbscript", "file", "blob"}, address.Scheme)
		// The library knows http and https only in small letters, and would take any other spelling for an app's own scheme.
		if err != nil || scripted || address.Fragment != "" || !strings.HasPrefix(redirect, address.Scheme+":/") ||
			address.Scheme == "http" && !strings.HasPrefix(redirect, "http://") ||
			op.ValidateAuthReqRedirectURI(c, redirect, oidc.ResponseTypeCode) != nil {
			return fmt.Errorf("the redirect address %.200q must be https, on loopback, or of an app's own scheme", redirect)
		}
	}
	return nil
}

func grantTypes() []oidc.GrantType {
	return []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	refuse := func(code string, err error) {
		writeJSON(w, http.StatusBadRequest, map[string]string{"error": code, "error_description": err.Error()})
	}
	var c client
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		refuse("invalid_client_metadata", err)
		return
	}
	if err := c.check(); err != nil {
		refuse("invalid_redirect_uri", err)
		return
	}
	c.ID = ""
	c.Name = clip.Abbreviate(c.Name, maxName)
	id := idPrefix + base64.RawURLEncoding.EncodeToString(jsontree.Encode(c))
	if len(id) > maxID {
		refuse("invalid_client_metadata", errors.New("redirect_uris is too long"))
		return
	}
	writeJSON(w, http.StatusCreated, map[string]any{
		"client_id": id, "client_name": c.Name, "redirect_uris": c.Redirects, "client_id_issued_at": time.Now().Unix(),
		"token_endpoint_auth_method": "none", "grant_types": grantTypes(), "response_types": []string{"code"}, "scope": scope,
	})
}

// findClient reads a registered client from its id, or fetches the metadata document that the id names.
func (s *Server) findClient(ctx context.Context, id string) (*client, error) {
	if encoded, ok := strings.CutPrefix(id, idPrefix); ok && len(id) <= maxID {
		c := &client{}
		data, err := base64.RawURLEncoding.DecodeString(encoded)
		if err != nil || json.Unmarshal(data, c) != nil {
			return nil, errors.New("the client is not registered")
		}
		c.ID = id
		return c, c.check()
	}
	address, err := url.Parse(id)
	if err != nil || address.Scheme != "https" || len(address.Path) < len("/x") || address.User != nil || len(id) > maxID {
		return nil, errors.New("the client is not registered, and its id is no https address of a metadata document")
	}
	if c, ok := s.documents.Get(id); ok {
		return c, nil
	}
	c, err := s.fetchDocument(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("the client's metadata document cannot be used: %w. "+
			"The client can register instead, as Codex does with --oauth-client-registration dcr", err)
	}
	s.documents.Put(id, c)
	return c, nil
}

func (s *Server) fetchDocument(ctx context.Context, id string) (*client, error) {
	response, err := s.fetcher.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	c := &client{}
	if json.NewDecoder(response.Body).Decode(c) != nil || c.ID != id || response.Request.URL.String() != id {
		return nil, errors.New("it must be JSON, at that very address, with the address as its client_id")
	}
	c.Name = clip.Abbreviate(c.Name, maxName)
	return c, c.check()
}

func (c *client) displayName() string { return cmp.Or(c.Name, "A client with no name") }

// The rest is op.Client. A native application may come back to any port on loopback.

func (c *client) GetID() string                      { return c.ID }
func (c *client) RedirectURIs() []string             { return c.Redirects }
func (*client) ApplicationType() op.ApplicationType  { return op.ApplicationTypeNative }
func (*client) AuthMethod() oidc.AuthMethod          { return oidc.AuthMethodNone }
func (*client) ResponseTypes() []oidc.ResponseType   { return []oidc.ResponseType{oidc.ResponseTypeCode} }
func (*client) GrantTypes() []oidc.GrantType         { return grantTypes() }
func (*client) IsScopeAllowed(name string) bool      { return name == scope }
func (*client) AccessTokenType() op.AccessTokenType  { return op.AccessTokenTypeBearer }
func (*client) DevMode() bool                        { return false }
func (*client) PostLogoutRedirectURIs() []string     { return nil }
func (*client) LoginURL(string) string               { return "" }
func (*client) IDTokenLifetime() time.Duration       { return 0 }
func (*client) IDTokenUserinfoClaimsAssertion() bool { return false }
func (*client) ClockSkew() time.Duration             { return 0 }

func (*client) RestrictAdditionalIdTokenScopes() func([]string) []string     { return nil } //nolint:revive // The name is op.Client's.
func (*client) RestrictAdditionalAccessTokenScopes() func([]string) []string { return nil }
