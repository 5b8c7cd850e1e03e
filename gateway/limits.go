package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// limitedShare is the part of MCP_HTTP_MAX_CALLS that a limited key may take, unless it has a max_calls.
const limitedShare = 4

// usage counts each key's calls, so that one cannot crowd out the others.
type usage struct {
	mu    sync.Mutex
	byKey map[string]*keyUsage
}

type keyUsage struct {
	running int
	pace    *rate.Limiter // nil without calls_per_minute
}

// admit counts a call until done is called, or says why it may not be made.
func (g *gateway) admit(k *key) (done func(), err error) {
	most := k.maxCalls
	if most == 0 {
		most = g.env.Site.MaxCalls
		if k.isLimited() {
			most = max(1, most/limitedShare)
		}
	}
	g.usage.mu.Lock()
	defer g.usage.mu.Unlock()
	u := g.usage.of(k)
	if u.running >= most && g.env.Site.Addr != "" {
		return nil, fmt.Errorf("the key %s has %d calls in progress (max_calls), so this one was not made; try again shortly", k.name, most)
	}
	if u.pace != nil && !u.pace.Allow() {
		return nil, fmt.Errorf("the key %s may make %d calls a minute (calls_per_minute), so this one was not made; try again in %v",
			k.name, k.callsPerMinute, (time.Minute/time.Duration(k.callsPerMinute) + time.Second/2).Round(time.Second))
	}
	u.running++
	return func() {
		g.usage.mu.Lock()
		defer g.usage.mu.Unlock()
		u.running--
	}, nil
}

func (all *usage) of(k *key) *keyUsage {
	if all.byKey == nil {
		all.byKey = map[string]*keyUsage{}
	}
	u := all.byKey[k.name]
	if u == nil {
		u = &keyUsage{}
		all.byKey[k.name] = u
	}
	if k.callsPerMinute == 0 {
		u.pace = nil
	} else if u.pace == nil || u.pace.Burst() != k.callsPerMinute {
		u.pace = rate.NewLimiter(rate.Limit(k.callsPerMinute)/60, k.callsPerMinute)
	}
	return u
}

// limitCalls is the step that holds a call to its key's limits. An answer to a question continues a call that has been counted.
func (g *gateway) limitCalls(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if call.Tool.Refusal != nil || call.Answer != nil {
			return next(ctx, call)
		}
		done, err := g.admit(g.key(ctx))
		if err != nil {
			call.Tool.Refusal = err
			return next(ctx, call)
		}
		defer done()
		return next(ctx, call)
	}
}

// limitRequests does the same for the other requests that reach a server.
func (g *gateway) limitRequests(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "resources/read" || method == "prompts/get" {
			done, err := g.admit(g.key(ctx))
			if err != nil {
				return nil, err
			}
			defer done()
		}
		return next(ctx, method, request)
	}
}
