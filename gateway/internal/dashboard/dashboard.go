// Package dashboard serves the gateway's pages, and the routes that they use.
package dashboard

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
)

//go:embed pages
var assets embed.FS

// policy lets the page load only its own files, and pictures that a tool returned.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// An action answers a request of the page with a value to send as JSON.
type action func(*http.Request) (any, error)

// A refusal is an action's error with a status of its own. Any other error is a 409.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// Options are what the dashboard shows and works with.
type Options struct {
	Access   *access.Access
	Activity *activity.Recorder
	Fleet    *fleet.Fleet
	Store    state.Store
	Site     *httpserver.Site
	Log      *slog.Logger
	Secrets  redact.Redactor
	// Call takes a call through the gateway's steps.
	Call tool.Handler
	// LastReload returns how the file was last read.
	LastReload func() *Reload
	// SignInTo starts signing the gateway in to a server, and returns the address at which the person does that.
	// base is the gateway's address as the browser knows it. outcome gets one value, when the sign-in has ended.
	SignInTo func(server config.Server, base string) (address string, outcome <-chan error, err error)
	// Search returns the names of the caller's tools that fit a query, the best first.
	Search func(ctx context.Context, query string) []string
	// PublicURL is "" if the gateway has not been told its address.
	PublicURL string
}

// A Reload is the outcome of a reading of the file.
type Reload struct {
	Time  time.Time `json:"time"`
	Error string    `json:"error,omitempty"`
}

// views answers what the page asks about the gateway, and what it asks of its keys and servers.
type views struct {
	Options
	runs *runner
}

// New returns the dashboard's routes and pages.
func New(options Options) http.Handler {
	runs := &runner{Options: options, byKey: map[string][]*run{}}
	d := views{options, runs}
	logins := &logins{views: d, latest: map[string]*loginView{}}
	people := newSessions(options)
	api := http.NewServeMux()
	for pattern, act := range map[string]action{
		"GET /api/state":      d.showState,
		"GET /api/calls/{id}": d.showCall,
		"GET /api/search":     d.search,
		"POST /api/entries":   d.showEntries,

		"POST /api/call":             runs.callNow,
		"POST /api/runs":             runs.start,
		"GET /api/runs/{id}":         runs.show,
		"GET /api/runs/{id}/input":   runs.showInput,
		"POST /api/runs/{id}/cancel": runs.cancel,
		"POST /api/approvals/{id}":   d.takeDecision,

		"GET /api/access":                  d.showAccess,
		"POST /api/clients/{id}/revoke":    d.revokeClient,
		"POST /api/keys/{name}/revoke":     d.forAdmin(d.revokeKey),
		"GET /api/servers/{name}/log":      d.forAdmin(d.showLog),
		"POST /api/servers/{name}/restart": d.forAdmin(d.restartServer),
		"POST /api/servers/{name}/login":   d.forAdmin(logins.start),
		"GET /api/servers/{name}/login":    d.forAdmin(logins.show),
	} {
		api.Handle(pattern, act)
	}
	pages, _ := fs.Sub(assets, "pages") // the name is valid
	files := http.FileServerFS(pages)
	mux := http.NewServeMux()
	mux.Handle("/", files)
	mux.Handle("/{$}", people.frontPage(files))
	mux.Handle("POST /api/session", http.MaxBytesHandler(http.HandlerFunc(people.open), maxSignIn))
	mux.HandleFunc("POST /api/session/end", people.end)
	mux.Handle("/api/", people.require(httpserver.WithBody(api)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case !d.Access.Keys.File().Dashboard && r.URL.Path != "/style.css": // which the consent page uses too
			http.NotFound(w, r)
		case r.Method == http.MethodPost && !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
			// No form on another site can send this type, and a script there would have to ask first.
			http.Error(w, "send application/json", http.StatusBadRequest)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func (act action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := act(r)
	if err == nil {
		reply(w, value)
		return
	}
	status := http.StatusConflict
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	}
	http.Error(w, err.Error(), status)
}

func (d views) forAdmin(act action) action {
	return func(r *http.Request) (any, error) {
		if !d.Access.Keys.Of(r.Context()).Admin {
			return nil, refusal{http.StatusForbidden, "this needs an administrator's key"}
		}
		return act(r)
	}
}

func readBody(r *http.Request, into any) error {
	if err := json.NewDecoder(r.Body).Decode(into); err != nil {
		return refusal{http.StatusBadRequest, "the body is not the JSON that this takes: " + err.Error()}
	}
	return nil
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the browser has gone
}
