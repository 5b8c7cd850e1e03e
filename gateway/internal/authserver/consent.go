package authserver

import (
	"cmp"
	"context"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
)

// A request to authorize passes the library's checks twice. The first time it
// is sent on to the consent page. That page's form repeats it, with the decision.

//go:embed consent.html
var consentPage string

// decisionKey holds the *Owner who allowed the client, or a nil one for a refusal.
type decisionKey struct{}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	s.endpoints.ServeHTTP(signedRedirect{w, s.options.URL}, r)
}

// signedRedirect names the issuer in every redirect to a client, also in those that the library makes for its own errors.
type signedRedirect struct {
	http.ResponseWriter
	issuer string
}

func (w signedRedirect) WriteHeader(status int) {
	location := w.Header().Get("Location")
	if address, err := url.Parse(location); err == nil && location != "" && !strings.HasPrefix(location, w.issuer+consentPath+"?") {
		query := address.Query()
		query.Set("iss", w.issuer)
		address.RawQuery = query.Encode()
		w.Header().Set("Location", address.String())
	}
	w.ResponseWriter.WriteHeader(status)
}

// VerifyAuthRequest implements op.Server.
func (s *Server) VerifyAuthRequest(ctx context.Context, r *op.Request[oidc.AuthRequest]) (*op.ClientRequest[oidc.AuthRequest], error) {
	c, err := s.findClient(ctx, r.Data.ClientID)
	if err != nil {
		return nil, oidc.ErrInvalidClient().WithDescription("%v", err)
	}
	r.Data.Scopes = []string{scope} // a key's rights are set in the file, not chosen by its client
	return &op.ClientRequest[oidc.AuthRequest]{Request: r, Client: c}, nil
}

// Authorize implements op.Server.
func (s *Server) Authorize(ctx context.Context, r *op.ClientRequest[oidc.AuthRequest]) (*op.Redirect, error) {
	owner, decided := ctx.Value(decisionKey{}).(*Owner)
	switch {
	case r.Data.CodeChallenge == "" || r.Data.CodeChallengeMethod != oidc.CodeChallengeMethodS256:
		return s.sendBack(r.Data, "error", string(oidc.InvalidRequest), "error_description", "PKCE with S256 is required")
	case !s.areOurs(r.Form["resource"]):
		return s.sendBack(r.Data, "error", string(oidc.InvalidTarget), "error_description", "the resource is "+Resources(s.options.URL)[0])
	case !decided:
		return op.NewRedirect(s.options.URL + consentPath + "?" + r.URL.RawQuery), nil
	case owner == nil:
		return s.sendBack(r.Data, "error", string(oidc.AccessDenied))
	}
	code, err := s.grant(ctx, *owner, r.Client.(*client), r.Data)
	if err != nil {
		return nil, err
	}
	return s.sendBack(r.Data, "code", code)
}

// sendBack redirects to the client, with the given names and values.
func (s *Server) sendBack(request *oidc.AuthRequest, pairs ...string) (*op.Redirect, error) {
	address, err := url.Parse(request.RedirectURI)
	if err != nil {
		return nil, err
	}
	query := address.Query()
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	if request.State != "" {
		query.Set("state", request.State)
	}
	address.RawQuery = query.Encode()
	return op.NewRedirect(address.String()), nil
}

func (s *Server) showConsent(w http.ResponseWriter, r *http.Request, status int, problem string) {
	redirect := r.URL.Query().Get("redirect_uri")
	c, err := s.findClient(r.Context(), r.URL.Query().Get("client_id"))
	if err == nil {
		err = op.ValidateAuthReqRedirectURI(c, redirect, oidc.ResponseTypeCode)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	address, isLocal := op.HTTPLoopbackOrLocalhost(redirect)
	destination := cmp.Or(address.Host, address.Scheme)
	if !strings.HasPrefix(address.Scheme, "http") {
		destination = "the app that opens " + address.Scheme + ": links"
	} else if isLocal {
		destination = "a program on this computer (" + address.Host + ")"
	}
	// No form-action: a browser would apply it to the redirect to the client, too.
	w.Header().
		Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	page := template.Must(template.New("").Parse(consentPage))
	_ = page.Execute(
		w,
		map[string]string{"Client": c.displayName(), "Destination": destination, "Problem": problem},
	) // the browser has gone
}

// takeConsent needs the token typed each time, and no cookie, so no other site's page can forge it.
func (s *Server) takeConsent(w http.ResponseWriter, r *http.Request) {
	var decision *Owner
	if r.PostFormValue("decision") != "deny" {
		owner, err := s.options.SignIn(r, r.PostFormValue("user"), strings.TrimSpace(r.PostFormValue("token")))
		if err != nil {
			s.showConsent(w, r, http.StatusForbidden, "Not signed in: "+err.Error()+".")
			return
		}
		decision = &owner
	}
	again := &http.Request{Method: http.MethodGet, URL: &url.URL{Path: authorizePath, RawQuery: r.URL.RawQuery}, Header: http.Header{}}
	s.authorize(w, again.WithContext(context.WithValue(r.Context(), decisionKey{}, decision)))
}
