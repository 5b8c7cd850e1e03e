package main

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/mcps/mcps/gateway/internal/login"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// listedCalls is how many of the latest calls the page gets.
const listedCalls = 200

type stateView struct {
	Key       string         `json:"key"`
	Admin     bool           `json:"admin"`
	Servers   []serverView   `json:"servers"`
	Tools     []toolView     `json:"tools"`
	Calls     []pastCall     `json:"calls"`
	Hours     []hour         `json:"hours"`
	Approvals []approvalView `json:"approvals"`
	Reload    *reload        `json:"reload,omitempty"`
	Warning   string         `json:"warning,omitempty"`
}

type serverView struct {
	Name        string          `json:"name"`
	State       proxy.State     `json:"state"`
	Problems    []proxy.Problem `json:"problems"`
	TakesSignIn bool            `json:"takesSignIn"`
	NeedsSignIn bool            `json:"needsSignIn"`
}

type toolView struct {
	Name        string       `json:"name"`
	Server      string       `json:"server"`
	Description string       `json:"description"`
	ReadOnly    bool         `json:"readOnly"`
	Destructive bool         `json:"destructive"`
	Secrets     []string     `json:"secrets,omitempty"`
	Schema      *tool.Schema `json:"schema"`
}

type approvalView struct {
	approval
	MayAllow bool `json:"mayAllow"`
}

func (g *gateway) showState(r *http.Request) (any, error) {
	ctx := r.Context()
	g.pool.Ready(ctx, 0) // which waits for nothing, but starts a server per key whose tools are not known yet
	k := g.key(ctx)
	view := stateView{Key: k.name, Admin: k.admin, Servers: []serverView{}, Tools: []toolView{}}
	for _, s := range g.reachable(ctx) {
		status := s.Instance(k.name).Status()
		problems := append([]proxy.Problem{}, status.Problems...)
		view.Servers = append(view.Servers, serverView{s.Name, status.State, problems, login.Applies(s.Spec), status.NeedsSignIn})
	}
	for _, t := range g.usable(ctx) {
		view.Tools = append(view.Tools, toolView{
			Name: t.Name, Server: t.Server.Name, Description: t.Description, Schema: t.Input, Secrets: t.Input.Secrets(),
			ReadOnly: t.Effect == tool.Reads, Destructive: t.Effect == tool.Changes,
		})
	}
	view.Calls, view.Hours = g.history.seenBy(k)
	view.Calls = view.Calls[:min(len(view.Calls), listedCalls)]
	for i := range view.Calls {
		view.Calls[i].Arguments = nil
		view.Calls[i].Result = ""
	}
	if k.admin {
		view.Reload = g.lastReload.Load()
	}
	var err error
	view.Approvals, err = g.waitingCalls(ctx, k)
	if err != nil {
		view.Warning = "The calls that wait for approval cannot be read: " + g.env.Secrets.Text(err.Error())
	}
	return view, nil
}

func (g *gateway) waitingCalls(ctx context.Context, k *key) ([]approvalView, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	all, err := g.approvals().List(ctx)
	slices.SortFunc(all, func(a, b approval) int { return a.Time.Compare(b.Time) })
	views := []approvalView{}
	for _, a := range all {
		if a.DecidedBy == "" && k.sees(a.Key) {
			views = append(views, approvalView{a, k.mayAllow(a)})
		}
	}
	return views, err
}

func (g *gateway) showCall(r *http.Request) (any, error) {
	calls, _ := g.history.seenBy(g.key(r.Context()))
	i := slices.IndexFunc(calls, func(call pastCall) bool { return strconv.Itoa(call.ID) == r.PathValue("id") })
	if i < 0 {
		return nil, refusal{http.StatusNotFound, "that call is no longer kept"}
	}
	return calls[i], nil
}

func (g *gateway) takeDecision(r *http.Request) (any, error) {
	var decision struct{ Allow bool }
	if err := readBody(r, &decision); err != nil {
		return nil, err
	}
	return struct{}{}, g.decide(r.Context(), r.PathValue("id"), decision.Allow)
}
