package main

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
)

const keptCalls = 100

// A history remembers the latest calls, without their arguments or results.
type history struct {
	mu    sync.Mutex
	calls []pastCall
}

type pastCall struct {
	Time         time.Time `json:"time"`
	Tool         string    `json:"tool"`
	Key          string    `json:"key"`
	Milliseconds float64   `json:"ms"`
	Error        string    `json:"error,omitempty"`
}

// record is the step that notes each call of a server's tool.
func (h *history) record(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		start := time.Now()
		result := next(ctx, call)
		if !isRelayed(call.Tool) || result.Question != nil {
			return result
		}
		past := pastCall{Time: time.Now(), Tool: call.Tool.Name, Key: call.Caller, Milliseconds: time.Since(start).Seconds() * 1000}
		if result.IsError {
			past.Error = tool.Abbreviate(cmp.Or(result.Text(), "failed"), 300)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls = append(h.calls[max(0, len(h.calls)+1-keptCalls):], past)
		return result
	}
}

// latest returns the calls that keep accepts, newest first.
func (h *history) latest(keep func(pastCall) bool) []pastCall {
	h.mu.Lock()
	defer h.mu.Unlock()
	calls := []pastCall{}
	for _, call := range slices.Backward(h.calls) {
		if keep(call) {
			calls = append(calls, call)
		}
	}
	return calls
}
