package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/internal/mcp/httpserver"
)

// An identity is who made a request, and what it rests on.
type identity struct {
	authserver.Owner
	grant string // the id of the OAuth client's sign-in, if it is one
}

// errUnavailable wraps a failure to check a token. The token may be sound, so its client should not give it up.
var errUnavailable = errors.New("the token cannot be checked just now")

// fingerprint stands for the token that a caller has now. It is "" for one who cannot sign in.
func (g *gateway) fingerprint(caller string) string {
	if isCommon(caller) {
		return g.auth.Fingerprint(caller)
	}
	k := g.plan().named(caller)
	if k == nil || k.isExpired() || g.isRevoked(k) {
		return ""
	}
	return k.fingerprint()
}

func (k *key) fingerprint() string {
	if len(k.claims) == 0 {
		return k.hash
	}
	return hashOf(k.hash + strings.Join(k.claims, "\x00"))
}

func (g *gateway) isCurrent(owner authserver.Owner) bool {
	return g.env.Site.NoAuth || owner.Fingerprint != "" && g.fingerprint(owner.Key) == owner.Fingerprint
}

// signIn checks a key's token, the common token, or a user and a password.
func (g *gateway) signIn(r *http.Request, user, secret string) (authserver.Owner, error) {
	caller, err := g.auth.SignIn(r, user, secret, func(secret string) (string, bool) {
		k := g.plan().withHash(hashOf(secret))
		if k == nil {
			return "", false
		}
		return k.name, true
	})
	if err != nil {
		return authserver.Owner{}, err
	}
	owner := authserver.Owner{Key: caller, Fingerprint: g.fingerprint(caller)}
	if !g.isCurrent(owner) {
		return owner, fmt.Errorf("the key %s has expired or been revoked", caller)
	}
	return owner, nil
}

// identifyClient also takes OAuth tokens. Those cannot be guessed, so one that has expired does not count as a guess.
func (g *gateway) identifyClient(r *http.Request) (identity, error) {
	user, secret := httpserver.Credentials(r)
	provider := g.plan().provider
	switch {
	case authserver.IsToken(secret) && g.oauth != nil && provider == nil:
		grant, err := g.oauth.Check(r.Context(), secret)
		if err != nil {
			return identity{}, g.tokenError(err)
		}
		return identity{Owner: grant.Owner, grant: grant.ID}, nil
	case provider != nil && secret != "" && user == "" && !g.isStaticToken(secret) && provider.MayHaveIssued(secret):
		id, err := g.identifyByProvider(r.Context(), provider, secret)
		if err == nil || !errors.Is(err, authserver.ErrBadToken) || strings.Count(secret, ".") == 2 {
			return id, err
		}
	}
	owner, err := g.signIn(r, user, secret)
	return identity{Owner: owner}, err
}

func (g *gateway) isStaticToken(secret string) bool {
	hash := hashOf(secret)
	return g.plan().withHash(hash) != nil || hash == g.auth.Fingerprint("MCP_HTTP_TOKEN") ||
		hash == g.auth.Fingerprint("MCP_HTTP_TOKEN_FILE")
}

func (g *gateway) identifyByProvider(ctx context.Context, provider *authserver.Provider, token string) (identity, error) {
	values, err := provider.Check(ctx, token)
	if err != nil {
		return identity{}, g.tokenError(err)
	}
	k := g.plan().findKey(func(k *key) bool {
		return slices.ContainsFunc(values, func(value string) bool { return slices.Contains(k.claims, value) })
	})
	if k == nil || g.fingerprint(k.name) == "" {
		return identity{}, fmt.Errorf("%w: no key has its %s", authserver.ErrBadToken, provider.Claim)
	}
	return identity{Owner: authserver.Owner{Key: k.name, Fingerprint: k.fingerprint()}}, nil
}

func (g *gateway) tokenError(err error) error {
	if errors.Is(err, authserver.ErrBadToken) {
		return err
	}
	g.env.Log.Error("cannot check a token", "error", err)
	return errUnavailable
}

// requireClient guards the protocol.
func (g *gateway) requireClient(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, err := g.identifyClient(r)
		if errors.Is(err, errUnavailable) {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		if err != nil {
			httpserver.Refuse(w, g.challenge(r, err), err)
			return
		}
		ctx, done := g.track(r.Context(), id)
		defer done()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// challenge tells a client where to learn how to sign in.
func (g *gateway) challenge(r *http.Request, refusal error) string {
	challenge := httpserver.Challenge
	if g.base == "" {
		return challenge
	}
	if !errors.Is(refusal, httpserver.ErrNoToken) {
		challenge += `, error="invalid_token"`
	}
	return fmt.Sprintf("%s, resource_metadata=%q", challenge, g.base+resourceMetadataPath+strings.TrimSuffix(r.URL.Path, "/"))
}
