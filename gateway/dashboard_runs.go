package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// keptRuns is how many runs a key has, ended ones included.
const keptRuns = 32

// runs are the calls made on the dashboard. The page asks how they are going, since
// a browser has only six connections to a site, and long calls would hold them all.
type runs struct {
	mu    sync.Mutex
	byKey map[string][]*run
}

type run struct {
	ID       string       `json:"id"`
	Progress progressView `json:"progress"`
	Result   *resultView  `json:"result,omitempty"`
	cancel   func()
}

type progressView struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total"`
	Message string  `json:"message"`
}

type resultView struct {
	Text         string              `json:"text"`
	IsError      bool                `json:"isError"`
	Outcome      string              `json:"outcome"`
	Milliseconds float64             `json:"ms"`
	Images       []map[string]string `json:"images"`
	Other        []*jsontree.Node    `json:"other"`
}

func (g *gateway) readCall(r *http.Request) (tool.Call, error) {
	var asked struct {
		Name      string
		Arguments json.RawMessage
	}
	if err := readBody(r, &asked); err != nil {
		return tool.Call{}, err
	}
	g.ready(r.Context())
	tools := g.usable(r.Context())
	i := slices.IndexFunc(tools, func(t proxy.Tool) bool { return t.Name == asked.Name })
	if i < 0 {
		i = slices.IndexFunc(tools, func(t proxy.Tool) bool { return t.AnswersTo(asked.Name) })
	}
	if i < 0 {
		return tool.Call{}, refusal{http.StatusNotFound, "there is no such tool for this key"}
	}
	return tool.Call{Tool: tools[i].Tool, Arguments: asked.Arguments, Caller: tool.Caller(r.Context())}, nil
}

func (g *gateway) callForView(ctx context.Context, call tool.Call) *resultView {
	start := time.Now()
	result := g.host.Call(ctx, call)
	view := &resultView{
		Text: result.Text(), IsError: result.IsError, Milliseconds: time.Since(start).Seconds() * 1000,
		Images: []map[string]string{}, Other: []*jsontree.Node{},
	}
	view.Outcome, _ = judge(ctx, result)
	if len(result.Blocks) == 0 {
		view.Text = string(result.Structured)
	}
	for _, block := range result.Blocks {
		switch block.Text("type") {
		case "text":
		case "image":
			view.Images = append(view.Images, map[string]string{"type": block.Text("mimeType"), "data": block.Text("data")})
		default:
			view.Other = append(view.Other, block)
		}
	}
	return view
}

// callNow answers when the call has ended, which suits a script.
func (g *gateway) callNow(r *http.Request) (any, error) {
	call, err := g.readCall(r)
	if err != nil {
		return nil, err
	}
	return g.callForView(r.Context(), call), nil
}

func (g *gateway) startRun(r *http.Request) (any, error) {
	call, err := g.readCall(r)
	if err != nil {
		return nil, err
	}
	g.runs.mu.Lock()
	defer g.runs.mu.Unlock()
	own := g.runs.byKey[call.Caller]
	if len(own) == keptRuns {
		ended := slices.IndexFunc(own, func(earlier *run) bool { return earlier.Result != nil })
		if ended < 0 {
			return nil, fmt.Errorf("%d calls of yours are running, which is the limit", keptRuns)
		}
		own = slices.Delete(own, ended, ended+1)
	}
	owner := authserver.Owner{Key: call.Caller, Fingerprint: g.fingerprint(call.Caller)}
	ctx, done := g.track(context.WithoutCancel(r.Context()), identity{Owner: owner})
	started := &run{ID: rand.Text(), cancel: done}
	g.runs.byKey[call.Caller] = append(own, started)
	ctx = tool.WithProgress(ctx, func(done, total float64, message string) {
		g.runs.mu.Lock()
		defer g.runs.mu.Unlock()
		started.Progress = progressView{done, total, tool.Abbreviate(g.env.Secrets.Text(message), 500)}
	})
	g.background.Go(func() {
		defer done()
		result := g.callForView(ctx, call)
		g.runs.mu.Lock()
		defer g.runs.mu.Unlock()
		started.Result = result
	})
	return *started, nil
}

// findRun returns a copy of one of the caller's own runs.
func (g *gateway) findRun(r *http.Request) (run, error) {
	g.runs.mu.Lock()
	defer g.runs.mu.Unlock()
	for _, own := range g.runs.byKey[tool.Caller(r.Context())] {
		if own.ID == r.PathValue("id") {
			return *own, nil
		}
	}
	return run{}, refusal{http.StatusNotFound, "this gateway does not know that call; it may have been restarted"}
}

func (g *gateway) showRun(r *http.Request) (any, error) { return g.findRun(r) }

func (g *gateway) cancelRun(r *http.Request) (any, error) {
	found, err := g.findRun(r)
	if err == nil {
		found.cancel()
	}
	return struct{}{}, err
}
