// Package steps holds what happens to every call between the transport and the
// tool. Each step is a function that wraps the next; package serve puts them in order.
package steps

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

// Run is the end of the chain. It runs the tool, and turns a panic into a failure.
func Run(log *slog.Logger) tool.Handler {
	return func(ctx context.Context, call tool.Call) (result tool.Result) {
		var panicked error
		defer func() {
			if panicked != nil {
				result = call.Tool.Fail(panicked)
			}
		}()
		defer background.Recover(log, &panicked)
		return call.Tool.Handle(ctx, call)
	}
}

// Refuse ends the call of a disabled tool. It comes after the audit, so that refused calls are on record.
func Refuse(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if call.Tool.Refusal != nil {
			return call.Tool.Fail(call.Tool.Refusal)
		}
		return next(ctx, call)
	}
}

// Prepare puts in a tool's fixed arguments early, so that the logs and whoever approves see the call as it will run.
func Prepare(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		call, err := call.Prepared()
		call.Tool.Refusal = cmp.Or(call.Tool.Refusal, err)
		return next(ctx, call)
	}
}
