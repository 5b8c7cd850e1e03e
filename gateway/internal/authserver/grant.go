package authserver

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
)

const (
	codeLifetime   = 5 * time.Minute
	accessLifetime = time.Hour
	// refreshLifetime is how long a client stays signed in without refreshing.
	refreshLifetime = 90 * 24 * time.Hour
	maxGrants       = 10_000

	// A code or token is this, its grant's id, a dot and a random text. Only its hash is stored.
	tokenPrefix = "mcps_oauth_"
)

// ErrBadToken is the error for a token that does not, or no longer, let its bearer in.
var ErrBadToken = errors.New("the access token is not valid here, or no longer")

// A Grant is one client's sign-in.
type Grant struct {
	ID string `json:"id"`
	Owner
	Client     string    `json:"client"`
	ClientName string    `json:"client_name"`
	Resource   string    `json:"resource"`
	Created    time.Time `json:"created"`

	Redirect  string `json:"redirect"`
	Challenge string `json:"challenge"`
	// The rest are hashes.
	Code    string         `json:"code,omitempty"`
	Refresh string         `json:"refresh,omitempty"`
	Access  []accessToken  `json:"access,omitempty"`
	Spent   []string       `json:"spent,omitempty"`
	Recent  []refreshToken `json:"recent,omitempty"`
}

type accessToken struct {
	Hash    string    `json:"hash"`
	Expires time.Time `json:"expires"`
}

// IsToken tells this server's tokens from other secrets, by their form.
func IsToken(secret string) bool { return strings.HasPrefix(secret, tokenPrefix) }

func (g *Grant) newToken() string { return tokenPrefix + g.ID + "." + rand.Text() }

// grantOf returns the id in a token. It is "" for anything else, so that no stray bytes reach the store.
func grantOf(token string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), ".")
	if !IsToken(token) || len(id) > 64 || strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" || !isASCII(id) {
		return ""
	}
	return id
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func hash(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// holds reports whether a grant is for this gateway, and its key is unchanged.
func (s *Server) holds(g *Grant) bool {
	return g != nil && g.Resource == s.options.URL && s.options.IsCurrent(g.Owner)
}

// grant stores a new grant, and returns its code.
func (s *Server) grant(ctx context.Context, owner Owner, c *client, request *oidc.AuthRequest) (string, error) {
	all, err := s.grants.List(ctx)
	if err != nil {
		return "", err
	}
	if len(all) >= maxGrants {
		return "", oidc.ErrServerError().WithDescription("%d clients are signed in, which is the limit", maxGrants)
	}
	g := Grant{
		ID: rand.Text(), Owner: owner, Client: c.ID, ClientName: c.displayName(), Resource: s.options.URL, Created: time.Now().UTC(),
		Redirect: request.RedirectURI, Challenge: request.CodeChallenge,
	}
	code := g.newToken()
	g.Code = hash(code)
	unclaimed := s.grants
	unclaimed.Lifetime = codeLifetime
	return code, unclaimed.Put(ctx, g.ID, g)
}

// VerifyClient implements op.Server. A client proves nothing here; a grant answers only to the id that it was given to.
func (*Server) VerifyClient(_ context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	return &client{ID: r.Data.ClientID}, nil
}

// CodeExchange implements op.Server.
func (s *Server) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	return s.redeem(ctx, r.Data.Code, r.Client, r.Form["resource"], func(g *Grant) error {
		if g.Code != hash(r.Data.Code) {
			return oidc.ErrInvalidGrant().WithDescription("the code is not valid")
		}
		if r.Data.RedirectURI != g.Redirect {
			return oidc.ErrInvalidGrant().WithDescription("redirect_uri is not the one that the code was sent to")
		}
		return op.AuthorizeCodeChallenge(
			r.Data.CodeVerifier,
			&oidc.CodeChallenge{Challenge: g.Challenge, Method: oidc.CodeChallengeMethodS256},
		)
	})
}

// RefreshToken implements op.Server.
func (s *Server) RefreshToken(ctx context.Context, r *op.ClientRequest[oidc.RefreshTokenRequest]) (*op.Response, error) {
	return s.redeem(ctx, r.Data.RefreshToken, r.Client, r.Form["resource"], func(g *Grant) error {
		if !g.knowsRefresh(hash(r.Data.RefreshToken)) {
			return oidc.ErrInvalidGrant().WithDescription("the refresh token is not valid")
		}
		return nil
	})
}

// redeem takes a code or a refresh token, for a new pair of tokens. A later use ends the grant, since one of the users is a thief.
func (s *Server) redeem(
	ctx context.Context,
	token string,
	c op.Client,
	resources []string,
	check func(*Grant) error,
) (*op.Response, error) {
	invalid := oidc.ErrInvalidGrant().WithDescription("it is unknown, expired, revoked or used; sign in again")
	if !s.areOurs(resources) {
		return nil, oidc.ErrInvalidTarget().WithDescription("the resource is %s", Resources(s.options.URL)[0])
	}
	if grantOf(token) == "" {
		return nil, invalid
	}
	var issued *oidc.AccessTokenResponse
	err := s.grants.Update(ctx, grantOf(token), func(g *Grant) (*Grant, error) {
		issued = nil
		switch {
		case !s.holds(g) || g.Client != c.GetID():
			return nil, invalid
		case g.isStolen(hash(token), time.Now()):
			return nil, nil
		}
		if err := check(g); err != nil {
			return nil, err
		}
		issued = &oidc.AccessTokenResponse{
			AccessToken: g.newToken(), RefreshToken: g.newToken(), TokenType: oidc.BearerToken,
			ExpiresIn: uint64(accessLifetime.Seconds()), Scope: []string{scope},
		}
		now := time.Now().UTC()
		g.spend(hash(token), now)
		g.issue(hash(issued.AccessToken), hash(issued.RefreshToken), now)
		return g, nil
	})
	if err != nil {
		return nil, err
	}
	if issued == nil {
		return nil, invalid
	}
	return op.NewResponse(issued), nil
}

// Revocation implements op.Server. Either token ends the whole grant, and an unknown one is no error.
func (s *Server) Revocation(ctx context.Context, r *op.ClientRequest[oidc.RevocationRequest]) (*op.Response, error) {
	token := r.Data.Token
	g, err := s.grants.Get(ctx, grantOf(token))
	if err == nil && g != nil && g.Client == r.Client.GetID() && (g.knowsRefresh(hash(token)) || g.admits(token)) {
		err = s.Revoke(ctx, g.ID)
	}
	return op.NewResponse(struct{}{}), err
}

func (g *Grant) admits(token string) bool {
	return slices.ContainsFunc(g.Access, func(a accessToken) bool { return a.Hash == hash(token) && time.Now().Before(a.Expires) })
}

// Check returns the grant behind an access token. An error other than ErrBadToken means that the store cannot be read.
func (s *Server) Check(ctx context.Context, token string) (*Grant, error) {
	g, err := s.grants.Get(ctx, grantOf(token))
	if err != nil {
		return nil, err
	}
	if !s.holds(g) || !g.admits(token) {
		return nil, ErrBadToken
	}
	return g, nil
}
