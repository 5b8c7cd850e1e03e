package dashboard

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
)

const (
	sessionLife = 14 * 24 * time.Hour
	// signedOut, as the cookie, overrules the password that a browser keeps sending once it has been typed into its own box.
	signedOut = "none"
	maxSignIn = 16 << 10

	basicChallenge = `Basic realm="mcp", charset="UTF-8"`
)

var errSessionEnded = errors.New("the sign-in has ended: its token was changed, revoked or has expired")

// sessions lets people in. Each is stored under the hash of its cookie.
type sessions struct {
	Options
	table state.Table[authserver.Owner]
}

func newSessions(options Options) sessions {
	return sessions{options, state.Table[authserver.Owner]{Store: options.Store, Kind: "sessions", Lifetime: sessionLife}}
}

// cookieName differs for each gateway, since a browser shares cookies between the ports and paths of a host.
func (d sessions) cookieName(r *http.Request) string {
	return fmt.Sprintf("mcps_session_%08x", crc32.ChecksumIEEE([]byte(cmp.Or(d.PublicURL, r.Host))))
}

func (d sessions) sessionOf(r *http.Request) string {
	cookie, err := r.Cookie(d.cookieName(r))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (d sessions) setSession(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: d.cookieName(r), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}

// identify takes a session or a static token. A client's OAuth token does not open the dashboard.
func (d sessions) identify(r *http.Request) (authserver.Owner, error) {
	user, secret := httpserver.Credentials(r)
	_, _, isBasic := r.BasicAuth()
	switch session := d.sessionOf(r); {
	case session == "" || d.Site.NoAuth || secret != "" && !isBasic:
		return d.Access.Door.SignIn(r, user, secret)
	case session == signedOut:
		return authserver.Owner{}, httpserver.ErrNoToken
	default:
		owner, err := d.table.Get(r.Context(), config.HashOf(session))
		if err != nil {
			return authserver.Owner{}, d.Access.Door.TokenError(err)
		}
		if owner == nil || !d.Access.Keys.IsCurrent(*owner) {
			return authserver.Owner{}, errSessionEnded
		}
		return *owner, d.Access.Keys.Admit(*owner)
	}
}

func (d sessions) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		owner, err := d.identify(r)
		switch {
		case err != nil && r.Header.Get("X-Requested-With") != "":
			access.Refuse(w, httpserver.Challenge, err) // the page has its own form, and Basic would bring up the browser's
		case err != nil:
			access.Refuse(w, basicChallenge, err)
		default:
			ctx, done := d.Access.Requests.Track(r.Context(), access.Identity{Owner: owner})
			defer done()
			next.ServeHTTP(w, r.WithContext(ctx))
		}
	})
}

// frontPage gives a browser the page, which holds nothing until it has signed in. With ?basic, the browser's own box asks instead.
func (d sessions) frontPage(page http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept"), "text/html") && !r.URL.Query().Has("basic") {
			page.ServeHTTP(w, r)
			return
		}
		r.Header.Del("Cookie")
		d.setSession(w, r, "", -1)
		d.require(page).ServeHTTP(w, r)
	})
}

func (d sessions) open(w http.ResponseWriter, r *http.Request) {
	var typed struct{ User, Token string }
	if err := readBody(r, &typed); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	owner, err := d.Access.Door.SignIn(r, typed.User, strings.TrimSpace(typed.Token))
	if err != nil {
		access.Refuse(w, httpserver.Challenge, err)
		return
	}
	session := rand.Text()
	if err := d.table.Put(r.Context(), config.HashOf(session), owner); err != nil {
		d.Log.Error("cannot store a session", "error", err)
		http.Error(w, "the sign-in cannot be stored; see the gateway's log, or use the browser's own box", http.StatusServiceUnavailable)
		return
	}
	d.setSession(w, r, session, int(sessionLife.Seconds()))
	reply(w, struct{}{})
}

func (d sessions) end(w http.ResponseWriter, r *http.Request) {
	id := config.HashOf(d.sessionOf(r))
	owner, err := d.table.Get(r.Context(), id)
	if owner != nil {
		err = d.table.Delete(r.Context(), id)
	}
	d.setSession(w, r, signedOut, 0)
	if err != nil {
		http.Error(w, d.Access.Door.TokenError(err).Error(), http.StatusServiceUnavailable)
		return
	}
	reply(w, struct{}{})
}
