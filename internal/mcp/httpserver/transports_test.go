package httpserver

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
)

func TestTheBusiestCallersOldestSessionMakesRoom(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	sessions := newTransports(server, newCalls(server, 1))
	sessions.limit = 3
	caller := "quiet"
	post := func(session, body string) *httptest.ResponseRecorder {
		r := httptest.NewRequestWithContext(tool.WithCaller(t.Context(), caller), http.MethodPost, "/mcp", strings.NewReader(body))
		r.Header = http.Header{
			"Content-Type": {"application/json"},
			"Accept":       {"application/json, text/event-stream"},
			sessionHeader:  {session},
		}
		w := httptest.NewRecorder()
		WithBody(sessions).ServeHTTP(w, r)
		return w
	}
	open := func() string {
		return post(
			"",
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`,
		).Header().
			Get(sessionHeader)
	}
	isAlive := func(session string) bool {
		return post(session, `{"jsonrpc":"2.0","id":2,"method":"ping"}`).Code == http.StatusOK
	}

	oldest := open()
	caller = "busy"
	first, second := open(), open()
	if !isAlive(first) {
		t.Fatal("a session went before there were too many")
	}
	third := open()
	for deadline := time.Now().Add(time.Minute); isAlive(second); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the oldest session stays")
		}
	}
	if !isAlive(first) || !isAlive(third) {
		t.Error("a session that was used since has gone")
	}
	caller = "quiet"
	if !isAlive(oldest) {
		t.Error("one caller pushed out another's session")
	}
}
