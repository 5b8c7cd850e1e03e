package httpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// Many clients never end their session, so when there are too many, the caller with the most loses its oldest.
	maxSessions = 4096
	sessionTime = 24 * time.Hour
)

// transports sends each request to the SDK's handler for its dialect.
type transports struct {
	server    *mcp.Server
	calls     *calls
	stateless http.Handler
	limit     int // of sessions

	mu      sync.Mutex
	callers map[string]withSessions // apart, so that nobody can use another's session
	used    map[string]use          // by session
}

type use struct {
	caller string
	last   time.Time
}

type withSessions struct{ streamable, sse http.Handler }

func newTransports(server *mcp.Server, calls *calls) *transports {
	t := &transports{server: server, calls: calls, limit: maxSessions, callers: map[string]withSessions{}, used: map[string]use{}}
	t.stateless = t.streamable(true)
	return t
}

func (t *transports) get(*http.Request) *mcp.Server { return t.server }

// streamable leaves the Host and the body's size to the guard.
func (t *transports) streamable(stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(t.get, &mcp.StreamableHTTPOptions{
		Stateless: stateless, SessionTimeout: sessionTime, DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
	})
}

func (t *transports) of(r *http.Request) withSessions {
	t.mu.Lock()
	defer t.mu.Unlock()
	caller := tool.Caller(r.Context())
	if _, ok := t.callers[caller]; !ok {
		sse := mcp.NewSSEHandler(t.get, &mcp.SSEOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: -1})
		t.callers[caller] = withSessions{t.streamable(false), sse}
	}
	if id := r.Header.Get(sessionHeader); id != "" && t.used[id].caller == caller && !t.used[id].last.IsZero() {
		t.used[id] = use{caller, time.Now()}
	}
	return t.callers[caller]
}

func (t *transports) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/sse" {
		// The SDK derives the address for messages from this. A relative one is right behind any proxy's path prefix.
		stream := r.WithContext(context.WithValue(r.Context(), streamKey{}, r.Context()))
		stream.URL = &url.URL{Opaque: "sse", RawQuery: r.URL.RawQuery}
		t.of(r).sse.ServeHTTP(w, stream)
		return
	}
	defer t.calls.tie(r)()
	switch {
	case r.Header.Get(sessionHeader) != "":
		t.of(r).streamable.ServeHTTP(w, r)
	case r.Method == http.MethodPost && isInitialize(r):
		t.of(r).streamable.ServeHTTP(w, r)
		t.admit(w.Header().Get(sessionHeader), tool.Caller(r.Context()))
	default:
		// The newer era has no sessions, and neither has a script that makes one call.
		t.stateless.ServeHTTP(w, r)
	}
}

func isInitialize(r *http.Request) bool {
	var message struct{ Method string }
	content, _ := r.Body.(body)
	return bytes.Contains(content.data, []byte("initialize")) && json.Unmarshal(content.data, &message) == nil &&
		message.Method == "initialize"
}

// admit notes a new session, and makes room for it.
func (t *transports) admit(id, caller string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if id != "" {
		t.used[id] = use{caller, time.Now()}
	}
	if len(t.used) <= t.limit {
		return
	}
	live, counts := map[string]use{}, map[string]int{}
	var sessions []*mcp.ServerSession
	for session := range t.server.Sessions() {
		if used, ok := t.used[session.ID()]; ok {
			live[session.ID()] = used
			counts[used.caller]++
			sessions = append(sessions, session)
		}
	}
	t.used = live
	if len(live) > t.limit {
		ended := slices.MinFunc(sessions, func(a, b *mcp.ServerSession) int {
			first, second := live[a.ID()], live[b.ID()]
			return cmp.Or(counts[second.caller]-counts[first.caller], first.last.Compare(second.last))
		})
		delete(live, ended.ID())
		background.Go(func() { ended.Close() }) // which waits for its calls
	}
}
