package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/httpserver"
)

// A Door finds out who is behind a request over HTTP.
type Door struct {
	keys     *Keys
	requests *Requests
	log      *slog.Logger
	base     string             // the public address, or ""
	oauth    *authserver.Server // nil without one
	provider atomic.Pointer[authserver.Provider]
}

func newDoor(keys *Keys, requests *Requests, options Options) *Door {
	d := &Door{keys: keys, requests: requests, log: options.Log, base: options.PublicURL}
	if d.base != "" {
		d.oauth = authserver.New(authserver.Options{
			URL: d.base, Store: options.Store, SignIn: d.SignIn, IsCurrent: keys.IsCurrent, Guard: options.Guard,
		})
	}
	return d
}

// Open takes the tokens and users of the settings, once the site is served.
func (d *Door) Open(common *httpserver.Auth) { d.keys.common.Store(common) }

// check reports what in a file does not go with the settings.
func (d *Door) check(f *config.File) error {
	site := *d.keys.site
	if f.Provider.Issuer != "" && d.base == "" {
		return errors.New("oidc needs GATEWAY_PUBLIC_URL, by which clients find the provider")
	}
	if site.Addr == "" || len(f.Keys) == 0 {
		return nil
	}
	site.OwnSignIns = true
	common, err := httpserver.NewAuth(&site)
	if err != nil {
		return err
	}
	for _, name := range []string{"MCP_HTTP_TOKEN", "MCP_HTTP_TOKEN_FILE"} {
		if k := f.KeyWithHash(common.Fingerprint(name)); k != nil {
			return fmt.Errorf("%s and %s have the same token", k.Name, name)
		}
	}
	return nil
}

// Refuse answers a request whose sign-in failed with err.
func Refuse(w http.ResponseWriter, challenge string, err error) {
	if errors.Is(err, ErrUnavailable) {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	httpserver.Refuse(w, challenge, err)
}

// SignIn checks a key's token, the common token, or a user and a password.
func (d *Door) SignIn(r *http.Request, user, secret string) (authserver.Owner, error) {
	caller, err := d.keys.common.Load().SignIn(r, user, secret, func(secret string) (string, bool) {
		k := d.keys.File().KeyWithHash(config.HashOf(secret))
		if k == nil {
			return "", false
		}
		return k.Name, true
	})
	if err != nil {
		return authserver.Owner{}, err
	}
	owner := d.keys.Owner(caller)
	return owner, d.keys.Admit(owner)
}

// identifyClient also takes OAuth tokens. Those cannot be guessed, so one that has expired does not count as a guess.
func (d *Door) identifyClient(r *http.Request) (Identity, error) {
	user, secret := httpserver.Credentials(r)
	provider := d.provider.Load()
	switch {
	case authserver.IsToken(secret) && d.oauth != nil && provider == nil:
		grant, err := d.oauth.Check(r.Context(), secret)
		if err != nil {
			return Identity{}, d.TokenError(err)
		}
		return Identity{Owner: grant.Owner, grant: grant.ID}, d.keys.Admit(grant.Owner)
	case provider != nil && secret != "" && user == "" && !d.isStaticToken(secret) && provider.MayHaveIssued(secret):
		id, err := d.identifyByProvider(r.Context(), provider, secret)
		if err == nil || !errors.Is(err, authserver.ErrBadToken) || strings.Count(secret, ".") == 2 {
			return id, err
		}
	}
	owner, err := d.SignIn(r, user, secret)
	return Identity{Owner: owner}, err
}

func (d *Door) isStaticToken(secret string) bool {
	hash := config.HashOf(secret)
	common := d.keys.common.Load()
	return d.keys.File().KeyWithHash(hash) != nil ||
		hash == common.Fingerprint("MCP_HTTP_TOKEN") || hash == common.Fingerprint("MCP_HTTP_TOKEN_FILE")
}

func (d *Door) identifyByProvider(ctx context.Context, provider *authserver.Provider, token string) (Identity, error) {
	values, err := provider.Check(ctx, token)
	if err != nil {
		return Identity{}, d.TokenError(err)
	}
	k := d.keys.File().FindKey(func(k *config.Key) bool {
		return slices.ContainsFunc(values, func(value string) bool { return slices.Contains(k.Claims, value) })
	})
	if k == nil || d.keys.current(k.Name) == nil {
		return Identity{}, fmt.Errorf("%w: no key has its %s", authserver.ErrBadToken, provider.Claim)
	}
	owner := d.keys.Owner(k.Name)
	return Identity{Owner: owner}, d.keys.Admit(owner)
}

// TokenError logs a failure of the store or the provider, and returns ErrUnavailable for it.
func (d *Door) TokenError(err error) error {
	if errors.Is(err, authserver.ErrBadToken) {
		return err
	}
	d.log.Error("cannot check a token", "error", err)
	return ErrUnavailable
}

// Require guards the protocol.
func (d *Door) Require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, err := d.identifyClient(r)
		if err != nil {
			Refuse(w, d.challenge(r, err), err)
			return
		}
		right, done := d.requests.Track(r.Context(), id)
		defer done()
		httpserver.ServeWhile(right, next, w, r)
	})
}

// challenge tells a client where to learn how to sign in.
func (d *Door) challenge(r *http.Request, refusal error) string {
	challenge := httpserver.Challenge
	if d.base == "" {
		return challenge
	}
	if !errors.Is(refusal, httpserver.ErrNoToken) {
		challenge += `, error="invalid_token"`
	}
	if provider := d.provider.Load(); provider != nil && !errors.Is(refusal, ErrUnavailable) {
		challenge += fmt.Sprintf(", scope=%q", strings.Join(provider.WantedScopes(r.Context()), " "))
	}
	return fmt.Sprintf("%s, resource_metadata=%q", challenge, d.base+resourceMetadataPath+strings.TrimSuffix(r.URL.Path, "/"))
}
