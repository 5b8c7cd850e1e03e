package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
)

// A Runner makes calls under the rules that all of a server's tools share.
type Runner struct {
	Limit    Limit
	Redactor redact.Redactor
	Log      *slog.Logger
	Audit    *Audit // nil for none
}

// Call runs one call, from raw arguments to a bounded result.
func (r *Runner) Call(ctx context.Context, t Tool, arguments json.RawMessage) Result {
	start := time.Now()
	out, err := r.run(ctx, t, arguments)
	outcome := "ok"
	if relayed, _ := out.(Result); err != nil || relayed.IsError {
		outcome = "error"
		if ctx.Err() != nil {
			outcome = "cancelled"
			if cause := context.Cause(ctx); errors.Is(err, ctx.Err()) && !errors.Is(err, cause) {
				err = fmt.Errorf("%w: %w", err, cause)
			}
		}
	}
	elapsed := time.Since(start)
	r.Log.Debug("call", "tool", t.Name, "outcome", outcome, "duration", elapsed)
	if r.Audit != nil {
		entry := auditEntry{
			Time: start.UTC(), Caller: Caller(ctx), Tool: t.Name, Arguments: auditedArguments(arguments, t.Input, r.Redactor),
			Outcome: outcome, DurationMS: float64(elapsed.Microseconds()) / 1000,
		}
		if err := r.Audit.write(entry); err != nil {
			r.Log.Error("cannot write the audit log", "error", err)
		}
	}
	result := r.render(t, out, err)
	if t.Done != nil {
		t.Done(ctx, result, elapsed)
	}
	return result
}

func (r *Runner) run(ctx context.Context, t Tool, arguments json.RawMessage) (out any, err error) {
	defer Recover(r.Log, &err)
	if t.Gate != nil {
		if err := t.Gate(ctx); err != nil {
			return nil, err
		}
	}
	if t.forward != nil {
		return r.relay(ctx, t, arguments)
	}
	args, err := repairer{strict: t.Effect != Reads}.arguments(arguments, t.Input)
	if err != nil {
		return nil, err
	}
	return t.handle(ctx, args)
}

// Recover is deferred to turn a panic into *err and logs its stack. Handlers
// are covered already; a goroutine that a handler starts needs its own.
func Recover(log *slog.Logger, err *error) {
	if cause := recover(); cause != nil {
		log.Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		*err = fmt.Errorf("internal error: %v; this is a bug in the server, and the work may be partly done", cause)
	}
}
