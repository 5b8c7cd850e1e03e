package main

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

//go:embed dashboard
var assets embed.FS

// policy lets the page load only its own files, and pictures that a tool returned.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

type serverView struct {
	Name     string          `json:"name"`
	State    proxy.State     `json:"state"`
	Problems []proxy.Problem `json:"problems"`
}

type toolView struct {
	Name        string       `json:"name"`
	Server      string       `json:"server"`
	Description string       `json:"description"`
	ReadOnly    bool         `json:"readOnly"`
	Schema      *tool.Schema `json:"schema"`
}

func (g *gateway) dashboard() http.Handler {
	pages, _ := fs.Sub(assets, "dashboard") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(pages))
	mux.HandleFunc("GET /api/state", g.serveState)
	mux.HandleFunc("GET /api/entries", func(w http.ResponseWriter, r *http.Request) {
		reply(w, serve.RemoteEntries("gateway", r.URL.Query().Get("url"))) // behind a proxy, only the browser knows it
	})
	mux.HandleFunc("POST /api/call", g.serveCall)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func (g *gateway) serveState(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	servers, tools := []serverView{}, []toolView{}
	for _, s := range g.reachable(ctx) {
		status := s.Status()
		servers = append(servers, serverView{s.Name, status.State, append([]proxy.Problem{}, status.Problems...)})
	}
	for _, t := range g.usable(ctx) {
		tools = append(tools, toolView{t.Name, t.Server.Name, t.Description, t.Effect == tool.Reads, t.Input})
	}
	calls := g.history.latest(func(call pastCall) bool { return !g.key(ctx).isLimited() || call.Key == tool.Caller(ctx) })
	reply(w, map[string]any{"key": tool.Caller(ctx), "servers": servers, "tools": tools, "calls": calls})
}

func (g *gateway) serveCall(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Name      string
		Arguments json.RawMessage
	}
	// No form on another site can send this type.
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") || json.NewDecoder(r.Body).Decode(&call) != nil {
		http.Error(w, "send application/json with a name and arguments", http.StatusBadRequest)
		return
	}
	tools := g.usable(r.Context())
	i := slices.IndexFunc(tools, func(t proxy.Tool) bool { return t.AnswersTo(call.Name) })
	if i < 0 {
		http.Error(w, "there is no such tool for this key", http.StatusNotFound)
		return
	}
	result := g.host.Call(r.Context(), tool.Call{Tool: tools[i].Tool, Arguments: call.Arguments, Caller: tool.Caller(r.Context())})
	images, other := []map[string]string{}, []*jsontree.Node{}
	for _, block := range result.Blocks {
		switch block.Text("type") {
		case "text":
		case "image":
			images = append(images, map[string]string{"type": block.Text("mimeType"), "data": block.Text("data")})
		default:
			other = append(other, block)
		}
	}
	reply(w, map[string]any{"text": result.Text(), "isError": result.IsError, "images": images, "other": other})
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the browser has gone
}
