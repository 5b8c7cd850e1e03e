package access

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// limitedShare is the part of MCP_HTTP_MAX_CALLS that a limited key may take, and that any other leaves free, unless it has a max_calls.
const limitedShare = 4

// Limits counts each key's calls, so that one cannot crowd out the others.
type Limits struct {
	keys *Keys
	site *httpserver.Site

	mu    sync.Mutex
	byKey map[string]*usage
}

type usage struct {
	running int
	pace    *rate.Limiter // nil without calls_per_minute
}

func (l *Limits) mostCalls(k *config.Key) int {
	share := l.site.MaxCalls / limitedShare
	switch {
	case k.MaxCalls > 0:
		return k.MaxCalls
	case k.IsLimited() || len(k.Confirm) > 0:
		return max(1, share)
	case !config.IsCommon(k.Name) && len(l.keys.File().Keys) > 1:
		return l.site.MaxCalls - share
	}
	return l.site.MaxCalls
}

// admit counts a call until done is called, or says why it may not be made.
func (l *Limits) admit(k *config.Key, isNew bool) (done func(), err error) {
	most := l.mostCalls(k)
	l.mu.Lock()
	defer l.mu.Unlock()
	u := l.of(k)
	if u.running >= most && l.site.Addr != "" {
		return nil, fmt.Errorf("the key %s has %d calls in progress (max_calls), so this one was not made; try again shortly", k.Name, most)
	}
	if isNew && u.pace != nil && !u.pace.Allow() {
		return nil, fmt.Errorf("the key %s may make %d calls a minute (calls_per_minute), so this one was not made; try again in %v",
			k.Name, k.CallsPerMinute, (time.Minute/time.Duration(k.CallsPerMinute) + time.Second/2).Round(time.Second))
	}
	u.running++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		u.running--
	}, nil
}

func (l *Limits) of(k *config.Key) *usage {
	u := l.byKey[k.Name]
	if u == nil {
		u = &usage{}
		l.byKey[k.Name] = u
	}
	if k.CallsPerMinute == 0 {
		u.pace = nil
	} else if u.pace == nil || u.pace.Burst() != k.CallsPerMinute {
		u.pace = rate.NewLimiter(rate.Limit(k.CallsPerMinute)/60, k.CallsPerMinute)
	}
	return u
}

// check is the step that holds a call to its key's limits. One that answers a question runs like any other, but is not a new one.
func (l *Limits) check(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		if call.Tool.Refusal != nil {
			return next(ctx, call)
		}
		done, err := l.admit(l.keys.Of(ctx), call.Answer == nil)
		if err != nil {
			call.Tool.Refusal = err
			return next(ctx, call)
		}
		defer done()
		return next(ctx, call)
	}
}

// Middleware does the same for the other requests that reach a server.
func (l *Limits) Middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "resources/read" || method == "prompts/get" {
			done, err := l.admit(l.keys.Of(ctx), true)
			if err != nil {
				return nil, err
			}
			defer done()
		}
		return next(ctx, method, request)
	}
}
