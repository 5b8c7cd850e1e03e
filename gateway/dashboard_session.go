package main

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
)

const (
	sessionCookie = "mcps_session"
	sessionLife   = 14 * 24 * time.Hour
	// signedOut, as the cookie, overrules the password that a browser keeps sending once it has been typed into its own box.
	signedOut = "none"
	maxSignIn = 16 << 10

	basicChallenge = `Basic realm="mcp", charset="UTF-8"`
)

var errSessionEnded = errors.New("the sign-in has ended: its token was changed, revoked or has expired")

// sessions are stored under the hash of their cookie.
func (g *gateway) sessions() state.Table[authserver.Owner] {
	return state.Table[authserver.Owner]{Store: g.store, Kind: "sessions", Lifetime: sessionLife}
}

func sessionOf(r *http.Request) string {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (g *gateway) setSession(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}

// identifyPerson takes a session or a static token. A client's OAuth token does not open the dashboard.
func (g *gateway) identifyPerson(r *http.Request) (authserver.Owner, error) {
	user, secret := httpserver.Credentials(r)
	_, _, isBasic := r.BasicAuth()
	switch session := sessionOf(r); {
	case session == "" || g.env.Site.NoAuth || secret != "" && !isBasic:
		return g.signIn(r, user, secret)
	case session == signedOut:
		return authserver.Owner{}, httpserver.ErrNoToken
	default:
		owner, err := g.sessions().Get(r.Context(), hashOf(session))
		if err != nil {
			return authserver.Owner{}, g.tokenError(err)
		}
		if owner == nil || !g.isCurrent(*owner) {
			return authserver.Owner{}, errSessionEnded
		}
		return *owner, nil
	}
}

func (g *gateway) requirePerson(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		owner, err := g.identifyPerson(r)
		switch {
		case errors.Is(err, errUnavailable):
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		case err != nil && r.Header.Get("X-Requested-With") != "":
			httpserver.Refuse(w, httpserver.Challenge, err) // the page has its own form, and Basic would bring up the browser's
		case err != nil:
			httpserver.Refuse(w, basicChallenge, err)
		default:
			ctx, done := g.track(r.Context(), identity{Owner: owner})
			defer done()
			next.ServeHTTP(w, r.WithContext(ctx))
		}
	})
}

// frontPage gives a browser the page, which holds nothing until it has signed in. With ?basic, the browser's own box asks instead.
func (g *gateway) frontPage(page http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept"), "text/html") && !r.URL.Query().Has("basic") {
			page.ServeHTTP(w, r)
			return
		}
		r.Header.Del("Cookie")
		g.setSession(w, r, "", -1)
		g.requirePerson(page).ServeHTTP(w, r)
	})
}

func (g *gateway) openSession(w http.ResponseWriter, r *http.Request) {
	var typed struct{ User, Token string }
	if err := readBody(r, &typed); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	owner, err := g.signIn(r, typed.User, strings.TrimSpace(typed.Token))
	if err != nil {
		httpserver.Refuse(w, httpserver.Challenge, err)
		return
	}
	session := rand.Text()
	if err := g.sessions().Put(r.Context(), hashOf(session), owner); err != nil {
		g.env.Log.Error("cannot store a session", "error", err)
		http.Error(w, "the sign-in cannot be stored; see the gateway's log, or use the browser's own box", http.StatusServiceUnavailable)
		return
	}
	g.setSession(w, r, session, int(sessionLife.Seconds()))
	reply(w, struct{}{})
}

func (g *gateway) endSession(w http.ResponseWriter, r *http.Request) {
	id := hashOf(sessionOf(r))
	owner, err := g.sessions().Get(r.Context(), id)
	if owner != nil {
		err = g.sessions().Delete(r.Context(), id)
	}
	g.setSession(w, r, signedOut, 0)
	if err != nil {
		http.Error(w, g.tokenError(err).Error(), http.StatusServiceUnavailable)
		return
	}
	reply(w, struct{}{})
}
