package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/proxy"
)

// Sign returns a transport that adds the server's token to each request.
func (l *Logins) Sign(spec config.Server, next http.RoundTripper) http.RoundTripper {
	if !Applies(spec) {
		return next
	}
	return &signer{Logins: l, spec: spec, next: next}
}

type signer struct {
	*Logins
	spec config.Server
	next http.RoundTripper

	mu     sync.Mutex
	loaded bool
	token  *oauth2.Token // nil without a sign-in
}

func (s *signer) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := s.current(request.Context(), nil)
	if err != nil {
		return nil, err
	}
	response, err := s.send(request, token)
	if err != nil || !isRefusal(response) {
		return response, err
	}
	// The token may have been withdrawn early, or somebody may have signed in meanwhile. A refused request did nothing, so it can go again.
	response.Body.Close()
	newer, err := s.current(request.Context(), &refusal{token, response.StatusCode})
	if err != nil {
		return nil, err
	}
	if accessOf(newer) != accessOf(token) {
		response, err = s.send(request, newer)
		if err != nil || !isRefusal(response) {
			return response, err
		}
		response.Body.Close()
	}
	s.noteChallenge(request.Context(), response.Header.Values("WWW-Authenticate"))
	return nil, fmt.Errorf("%w (%s): give its entry a token, or run: gateway login %s", proxy.ErrSignIn, response.Status, s.spec.Name)
}

type refusal struct {
	token  *oauth2.Token
	status int
}

func isRefusal(response *http.Response) bool {
	lacksScope := strings.Contains(response.Header.Get("WWW-Authenticate"), "insufficient_scope")
	return response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden && lacksScope
}

func accessOf(token *oauth2.Token) string {
	if token == nil {
		return ""
	}
	return token.AccessToken
}

func (s *signer) send(request *http.Request, token *oauth2.Token) (*http.Response, error) {
	signed := request.Clone(request.Context())
	if request.GetBody != nil {
		var err error
		signed.Body, err = request.GetBody()
		if err != nil {
			return nil, err
		}
	}
	if token != nil {
		signed.Header.Set("Authorization", "Bearer "+token.AccessToken)
	}
	return s.next.RoundTrip(signed)
}

// current returns the token to use, after the given refusal if there was one.
func (s *signer) current(ctx context.Context, refused *refusal) (*oauth2.Token, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loaded && refused == nil && (s.token == nil || s.token.Valid()) {
		return s.token, nil
	}
	needsRefresh := func(r *record) bool {
		if r == nil || r.Token == nil || r.Token.RefreshToken == "" {
			return false
		}
		return !r.Token.Valid() ||
			refused != nil && refused.status == http.StatusUnauthorized && accessOf(refused.token) == r.Token.AccessToken
	}
	// A refresh token may work only once. So a refresh is never cancelled, and happens while no other gateway can change the record.
	ctx = context.WithoutCancel(ctx)
	stored, err := s.records.Get(ctx, id(s.spec))
	if err == nil && needsRefresh(stored) {
		err = s.records.Update(ctx, id(s.spec), func(r *record) (*record, error) {
			stored = r
			if !needsRefresh(r) {
				return r, nil
			}
			return r, s.refresh(ctx, r)
		})
	}
	if isFinal(err) {
		return nil, fmt.Errorf("%w, as the last cannot be renewed (%.100s); run: gateway login %s", proxy.ErrSignIn, errorCode(err), s.spec.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", proxy.ErrNoRenewal, err)
	}
	var token *oauth2.Token
	if stored != nil {
		token = stored.Token
	}
	s.secrets.Swap(secretsOf(s.token), secretsOf(token))
	s.token = token
	s.loaded = true
	return token, nil
}

func secretsOf(token *oauth2.Token) []string {
	if token == nil {
		return nil
	}
	return []string{token.AccessToken, token.RefreshToken}
}

// refresh renews the record's token, or drops it if the sign-in has ended.
func (s *signer) refresh(ctx context.Context, r *record) error {
	// Some providers insist on the scope, and a few refuse it.
	scope := cmp.Or(r.Granted, strings.Join(r.Config.Scopes, " "))
	token, err := s.exchange(ctx, r, scope)
	if scope != "" && slices.Contains([]string{"invalid_scope", "invalid_request"}, errorCode(err)) {
		token, err = s.exchange(ctx, r, "")
	}
	if slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client"}, errorCode(err)) {
		r.Token = nil
		return nil
	}
	if err == nil {
		r.Token = token // which keeps the old refresh token, unless a new one came
	}
	return err
}

// exchange stands in for the library's own refresh, which cannot name the resource as MCP requires. An empty code counts as none.
func (s *signer) exchange(ctx context.Context, r *record, scope string) (*oauth2.Token, error) {
	fields := []oauth2.AuthCodeOption{
		oauth2.SetAuthURLParam("grant_type", "refresh_token"),
		oauth2.SetAuthURLParam("refresh_token", r.Token.RefreshToken),
		oauth2.SetAuthURLParam("resource", r.Resource),
	}
	if scope != "" {
		fields = append(fields, oauth2.SetAuthURLParam("scope", scope))
	}
	return r.Config.Exchange(context.WithValue(ctx, oauth2.HTTPClient, s.client), "", fields...)
}

func errorCode(err error) string {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return refusal.ErrorCode
	}
	return ""
}

// isFinal reports whether the authorization server has turned a refresh down, so that trying later will not help.
func isFinal(err error) bool {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	return ok && (refusal.Response.StatusCode == http.StatusBadRequest || refusal.Response.StatusCode == http.StatusUnauthorized)
}

// noteChallenge keeps what the server asked for, for the next sign-in. Without it, that sign-in only has to ask again.
func (s *signer) noteChallenge(ctx context.Context, challenge []string) {
	stored, err := s.records.Get(ctx, id(s.spec))
	if err != nil || len(challenge) == 0 || stored != nil && slices.Equal(stored.Challenge, challenge) {
		return
	}
	_ = s.records.Update(ctx, id(s.spec), func(r *record) (*record, error) {
		if r == nil {
			r = &record{}
		}
		r.Challenge = challenge
		return r, nil
	})
}
