package dashboard

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/text/clip"
)

// keptRuns is how many runs a key has, ended ones included.
const keptRuns = 32

// A runner keeps the calls made on the dashboard. The page asks how they are going, since
// a browser has only six connections to a site, and long calls would hold them all.
type runner struct {
	Options

	mu    sync.Mutex
	byKey map[string][]*run
}

type run struct {
	ID       string `json:"id"`
	Tool     string `json:"tool"`
	input    activity.Input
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
	activity.Output
	IsError      bool    `json:"isError"`
	Outcome      string  `json:"outcome"`
	Milliseconds float64 `json:"ms"`
}

func (d *runner) readCall(r *http.Request) (tool.Call, error) {
	var asked struct {
		Name      string
		Arguments json.RawMessage
	}
	if err := readBody(r, &asked); err != nil {
		return tool.Call{}, err
	}
	d.Fleet.Ready(r.Context())
	tools := d.Access.Rights.Usable(d.Access.Keys.Of(r.Context()))
	i := slices.IndexFunc(tools, func(t proxy.Tool) bool { return t.Name == asked.Name })
	if i < 0 {
		i = slices.IndexFunc(tools, func(t proxy.Tool) bool { return t.AnswersTo(asked.Name) })
	}
	if i < 0 {
		return tool.Call{}, refusal{http.StatusNotFound, "there is no such tool for this key"}
	}
	return tool.Call{Tool: tools[i].Tool, Arguments: asked.Arguments, Caller: tool.Caller(r.Context())}, nil
}

func (d *runner) callForView(ctx context.Context, call tool.Call) *resultView {
	start := time.Now()
	result := d.Call(ctx, call)
	view := &resultView{Output: activity.OutputOf(result), IsError: result.IsError, Milliseconds: time.Since(start).Seconds() * 1000}
	view.Outcome, _ = activity.Judge(ctx, result)
	return view
}

// callNow answers when the call has ended, which suits a script.
func (d *runner) callNow(r *http.Request) (any, error) {
	call, err := d.readCall(r)
	if err != nil {
		return nil, err
	}
	return d.callForView(r.Context(), call), nil
}

func (d *runner) start(r *http.Request) (any, error) {
	call, err := d.readCall(r)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	own := d.byKey[call.Caller]
	if len(own) == keptRuns {
		ended := slices.IndexFunc(own, func(earlier *run) bool { return earlier.Result != nil })
		if ended < 0 {
			return nil, fmt.Errorf("%d calls of yours are running, which is the limit", keptRuns)
		}
		own = slices.Delete(own, ended, ended+1)
	}
	owner := d.Access.Keys.Owner(call.Caller)
	ctx, done := d.Access.Requests.Track(context.WithoutCancel(r.Context()), access.Identity{Owner: owner})
	started := &run{ID: rand.Text(), Tool: call.Tool.Name, input: activity.InputOf(call, d.Secrets), cancel: done}
	d.byKey[call.Caller] = append(own, started)
	ctx = tool.WithProgress(ctx, func(done, total float64, message string) {
		d.mu.Lock()
		defer d.mu.Unlock()
		started.Progress = progressView{done, total, clip.Abbreviate(d.Secrets.Text(message), 500)}
	})
	background.Go(func() {
		defer done()
		result := d.callForView(proxy.WithLastWords(ctx), call)
		d.mu.Lock()
		defer d.mu.Unlock()
		started.Result = result
	})
	return *started, nil
}

// find returns a copy of one of the caller's own runs.
func (d *runner) find(r *http.Request) (run, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, own := range d.byKey[tool.Caller(r.Context())] {
		if own.ID == r.PathValue("id") {
			return *own, nil
		}
	}
	return run{}, refusal{http.StatusNotFound, "this gateway does not know that call; it may have been restarted"}
}

// running returns a key's runs that have not ended, so that a page which is loaded again can take them up.
func (d *runner) running(key string) []run {
	d.mu.Lock()
	defer d.mu.Unlock()
	runs := []run{}
	for _, own := range d.byKey[key] {
		if own.Result == nil {
			runs = append(runs, *own)
		}
	}
	return runs
}

func (d *runner) showInput(r *http.Request) (any, error) {
	found, err := d.find(r)
	return found.input, err
}

func (d *runner) show(r *http.Request) (any, error) { return d.find(r) }

func (d *runner) cancel(r *http.Request) (any, error) {
	found, err := d.find(r)
	if err == nil {
		found.cancel()
	}
	return struct{}{}, err
}
