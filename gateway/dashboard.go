package main

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/serve"
)

//go:embed dashboard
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

func (g *gateway) dashboard() http.Handler {
	api := http.NewServeMux()
	for pattern, act := range map[string]action{
		"GET /api/state":      g.showState,
		"GET /api/calls/{id}": g.showCall,
		"GET /api/entries":    showEntries,

		"POST /api/call":             g.callNow,
		"POST /api/runs":             g.startRun,
		"GET /api/runs/{id}":         g.showRun,
		"POST /api/runs/{id}/cancel": g.cancelRun,
		"POST /api/approvals/{id}":   g.takeDecision,

		"GET /api/access":                  g.showAccess,
		"POST /api/clients/{id}/revoke":    g.revokeClient,
		"POST /api/keys/{name}/revoke":     g.forAdmin(g.revokeKey),
		"GET /api/servers/{name}/log":      g.forAdmin(g.showLog),
		"POST /api/servers/{name}/restart": g.forAdmin(g.restartServer),
		"POST /api/servers/{name}/login":   g.forAdmin(g.startLogin),
	} {
		api.Handle(pattern, act)
	}
	pages, _ := fs.Sub(assets, "dashboard") // the name is valid
	files := http.FileServerFS(pages)
	mux := http.NewServeMux()
	mux.Handle("/", files)
	mux.Handle("/{$}", g.frontPage(files))
	mux.Handle("POST /api/session", http.MaxBytesHandler(http.HandlerFunc(g.openSession), maxSignIn))
	mux.HandleFunc("POST /api/session/end", g.endSession)
	mux.Handle("/api/", g.requirePerson(httpserver.WithBody(api)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case !g.plan().dashboard && r.URL.Path != "/style.css": // which the consent page uses too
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

func (g *gateway) forAdmin(act action) action {
	return func(r *http.Request) (any, error) {
		if !g.key(r.Context()).admin {
			return nil, refusal{http.StatusForbidden, "this needs an administrator's key"}
		}
		return act(r)
	}
}

func showEntries(r *http.Request) (any, error) {
	return serve.RemoteEntries("gateway", r.URL.Query().Get("url")), nil // behind a proxy, only the browser knows the address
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
