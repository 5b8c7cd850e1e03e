package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/login"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// listedCalls is how many of the latest calls the page gets.
const listedCalls = 200

type stateView struct {
	Key       string          `json:"key"`
	Admin     bool            `json:"admin"`
	Servers   []serverView    `json:"servers"`
	Tools     []toolView      `json:"tools"`
	Calls     []activity.Call `json:"calls"`
	Runs      []run           `json:"runs"`
	Hours     []activity.Hour `json:"hours"`
	Approvals []approvalView  `json:"approvals"`
	Reload    *Reload         `json:"reload,omitempty"`
	Warning   string          `json:"warning,omitempty"`
}

type serverView struct {
	Name        string          `json:"name"`
	State       proxy.State     `json:"state"`
	Problems    []proxy.Problem `json:"problems"`
	TakesSignIn bool            `json:"takesSignIn"`
	NeedsSignIn bool            `json:"needsSignIn"`
	// IsMisconfigured says that it runs, but refuses calls for a missing setting or a mistake in its entry.
	IsMisconfigured bool `json:"isMisconfigured"`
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
	access.Approval
	MayAllow bool `json:"mayAllow"`
}

func (d views) showState(r *http.Request) (any, error) {
	ctx := r.Context()
	d.Fleet.Learn(tool.Caller(ctx))
	k := d.Access.Keys.Of(ctx)
	view := stateView{Key: k.Name, Admin: k.Admin, Servers: []serverView{}, Tools: []toolView{}}
	for _, s := range d.Fleet.Members() {
		if !d.Access.Rights.Reaches(k, s.Name) {
			continue
		}
		status := s.Instance(k.Name).Status()
		problems := append([]proxy.Problem{}, status.Problems...)
		for i := range problems {
			if k.Admin {
				problems[i].Text = problems[i].WithStderr()
			}
		}
		view.Servers = append(view.Servers, serverView{
			Name: s.Name, State: status.State, Problems: problems, TakesSignIn: login.Applies(s.Entry), NeedsSignIn: status.NeedsSignIn,
			IsMisconfigured: status.Catalogue.Lack != "" || len(status.Catalogue.Mistakes) > 0,
		})
	}
	for _, t := range d.Access.Rights.Usable(k) {
		view.Tools = append(view.Tools, toolView{
			Name: t.Name, Server: t.Server.Name, Description: t.Description, Schema: t.Input, Secrets: t.Input.Secrets(),
			ReadOnly: t.Effect == tool.Reads, Destructive: t.Effect == tool.Changes,
		})
	}
	view.Calls, view.Hours = d.Activity.SeenBy(k.Sees)
	view.Calls = chosenCalls(view.Calls, r.URL.Query())
	view.Runs = d.runs.running(k.Name)
	if k.Admin {
		view.Reload = d.LastReload()
		view.Warning = strings.Join(d.Access.Rights.Problems(), "; ")
	}
	var err error
	view.Approvals, err = d.waitingCalls(ctx, k)
	if err != nil {
		view.Warning = "The calls that wait for approval cannot be read: " + d.Secrets.Text(err.Error())
	}
	return view, nil
}

// chosenCalls returns the latest calls that fit the page's filter, without their details.
func chosenCalls(calls []activity.Call, filter url.Values) []activity.Call {
	words := strings.Fields(strings.ToLower(filter.Get("words")))
	chosen := []activity.Call{}
	for _, call := range calls {
		text := strings.ToLower(strings.Join([]string{call.Tool, call.Key, call.Outcome, call.Error}, " "))
		lacksWord := slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		if !lacksWord && (filter.Get("failed") != "true" || call.Outcome != "ok") && len(chosen) < listedCalls {
			call.Details = nil
			chosen = append(chosen, call)
		}
	}
	return chosen
}

func (d views) search(r *http.Request) (any, error) {
	return d.Search(r.Context(), r.URL.Query().Get("words")), nil
}

func (d views) waitingCalls(ctx context.Context, k *config.Key) ([]approvalView, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	waiting, err := d.Access.Approvals.Waiting(ctx, k)
	views := []approvalView{}
	for _, a := range waiting {
		views = append(views, approvalView{a, access.MayAllow(k, a)})
	}
	return views, err
}

func (d views) showCall(r *http.Request) (any, error) {
	calls, _ := d.Activity.SeenBy(d.Access.Keys.Of(r.Context()).Sees)
	i := slices.IndexFunc(calls, func(call activity.Call) bool { return strconv.Itoa(call.ID) == r.PathValue("id") })
	if i < 0 || calls[i].Details == nil {
		return nil, refusal{http.StatusNotFound, "the arguments and the result of that call are no longer kept"}
	}
	return calls[i], nil
}

func (d views) takeDecision(r *http.Request) (any, error) {
	var decision struct{ Allow bool }
	if err := readBody(r, &decision); err != nil {
		return nil, err
	}
	return struct{}{}, d.Access.Approvals.Decide(r.Context(), r.PathValue("id"), decision.Allow)
}
