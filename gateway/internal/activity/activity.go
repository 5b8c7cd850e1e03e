// Package activity keeps what the gateway has done: the latest calls for the dashboard, and the metrics.
package activity

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// Options are what a Recorder needs from the gateway.
type Options struct {
	Secrets redact.Redactor
	// KeepsCalls reports whether there is a dashboard to show them on.
	KeepsCalls func() bool
	// ServerOf returns the server of a tool that exists, which is "" for the gateway's own.
	ServerOf func(tool string) (server string, exists bool)
}

// A Recorder notes calls.
type Recorder struct {
	options Options
	history history
	metrics metrics
}

// New returns a Recorder that has seen no call.
func New(options Options) *Recorder { return &Recorder{options: options, metrics: newMetrics()} }

// Step is the step that notes each call for the dashboard and the metrics.
func (r *Recorder) Step(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		start := time.Now()
		result := next(ctx, call)
		if result.Question == nil {
			r.Note(ctx, call, result, time.Since(start))
		}
		return result
	}
}

// Note records a call that has ended.
func (r *Recorder) Note(ctx context.Context, call tool.Call, result tool.Result, took time.Duration) {
	outcome, failure := Judge(ctx, result)
	past := Call{
		Time: time.Now(), Tool: clip.Abbreviate(call.Tool.Name, 80), Key: tool.Caller(ctx), Milliseconds: took.Seconds() * 1000,
		Outcome: outcome, Error: clip.Abbreviate(failure, keptError),
	}
	name := call.Tool.Name
	server, exists := r.options.ServerOf(name)
	if !exists {
		name = "" // one that a client made up would be a new series each time
	}
	r.metrics.count(server, name, past.Key, outcome, took)
	if r.options.KeepsCalls() {
		past.Details = newDetails(InputOf(call, r.options.Secrets), OutputOf(result))
		r.history.add(past)
	}
}

// SeenBy returns the calls of the keys for which sees holds, newest first, and the hours of their last day, oldest first.
func (r *Recorder) SeenBy(sees func(key string) bool) ([]Call, []Hour) { return r.history.seenBy(sees) }

// Judge is steps.Outcome, with "failed" for a call that ran and reports no success, as a command that exits with 127 does.
func Judge(ctx context.Context, result tool.Result) (outcome, failure string) {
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
