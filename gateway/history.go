package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

const (
	keptCalls  = 100 // of each key, so that a busy one does not push out the others'
	keptResult = 20000
	keptError  = 300
	chartHours = 24
)

// A history remembers the latest calls, and counts those of the last day.
type history struct {
	mu     sync.Mutex
	lastID int
	byKey  map[string]*keyHistory
}

type keyHistory struct {
	calls []pastCall
	hours [chartHours]hour // each at the index of its time of day
}

type pastCall struct {
	ID           int       `json:"id"`
	Time         time.Time `json:"time"`
	Tool         string    `json:"tool"`
	Key          string    `json:"key"`
	Milliseconds float64   `json:"ms"`
	Outcome      string    `json:"outcome"`
	Error        string    `json:"error,omitempty"`
	// These are sent only when a call is opened.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    string          `json:"result,omitempty"`
}

type hour struct {
	Start        time.Time `json:"start"`
	Calls        int       `json:"calls"`
	Errors       int       `json:"errors"`
	Milliseconds float64   `json:"ms"` // of all its calls together
}

// record is the step that notes each call for the dashboard and the metrics.
func (g *gateway) record(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		start := time.Now()
		result := next(ctx, call)
		if result.Question == nil {
			g.note(ctx, call, result, time.Since(start))
		}
		return result
	}
}

func (g *gateway) note(ctx context.Context, call tool.Call, result tool.Result, took time.Duration) {
	if g.env.Site.Addr == "" {
		return // on stdio nobody can look
	}
	outcome, failure := judge(ctx, result)
	past := pastCall{
		Time: time.Now(), Tool: tool.Abbreviate(call.Tool.Name, 80), Key: tool.Caller(ctx), Milliseconds: took.Seconds() * 1000,
		Outcome: outcome, Error: tool.Abbreviate(failure, keptError),
	}
	// A name that a client made up would be a new series each time.
	var server, name string
	if t, ok := g.named(call.Tool.Name); ok {
		server, name = t.Server.Name, t.Name
	} else if _, own := g.host.Find(call.Tool.Name); own {
		name = call.Tool.Name
	}
	g.metrics.count(server, name, past.Key, outcome, took)
	if g.plan().dashboard {
		past.Arguments = steps.ShowArguments(call, g.env.Secrets)
		past.Result = tool.CutMiddle(proxy.Describe(result), keptResult)
		g.history.add(past)
	}
}

// judge is steps.Outcome, with "failed" for a call that ran and reports no success, as a command that exits with 127 does.
func judge(ctx context.Context, result tool.Result) (outcome, failure string) {
	outcome = steps.Outcome(ctx, result)
	var fields *jsontree.Node
	if result.IsError || bytes.Contains(result.Structured, []byte(`"success":false`)) {
		fields, _ = jsontree.Parse(result.Structured) // a plain result has none
	}
	if outcome == "ok" && (fields.Text("success") == "false" || result.Meta.Get(steps.UnsuccessfulKey) != nil) {
		outcome = "failed"
	}
	if outcome == "ok" {
		return outcome, ""
	}
	return outcome, cmp.Or(fields.Text("error"), fields.Text("message"), result.Text(), outcome)
}

func (h *history) add(call pastCall) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byKey == nil {
		h.byKey = map[string]*keyHistory{}
	}
	own := h.byKey[call.Key]
	if own == nil {
		own = &keyHistory{}
		h.byKey[call.Key] = own
	}
	h.lastID++
	call.ID = h.lastID
	own.calls = append(own.calls[max(0, len(own.calls)+1-keptCalls):], call)

	start := call.Time.Truncate(time.Hour)
	counted := &own.hours[start.UTC().Hour()]
	if !counted.Start.Equal(start) {
		*counted = hour{Start: start}
	}
	counted.Calls++
	counted.Milliseconds += call.Milliseconds
	if call.Outcome != "ok" {
		counted.Errors++
	}
}

// seenBy returns the calls that a key may see, newest first, and the hours of the last day, oldest first.
func (h *history) seenBy(k *key) ([]pastCall, []hour) {
	calls, hours := []pastCall{}, make([]hour, chartHours)
	for i := range hours {
		hours[i].Start = time.Now().Truncate(time.Hour).Add(time.Duration(i+1-chartHours) * time.Hour)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, own := range h.byKey {
		if !k.sees(name) {
			continue
		}
		calls = append(calls, own.calls...)
		for i := range hours {
			if counted := own.hours[hours[i].Start.UTC().Hour()]; counted.Start.Equal(hours[i].Start) {
				hours[i].Calls += counted.Calls
				hours[i].Errors += counted.Errors
				hours[i].Milliseconds += counted.Milliseconds
			}
		}
	}
	slices.SortFunc(calls, func(a, b pastCall) int { return b.ID - a.ID })
	return calls, hours
}
