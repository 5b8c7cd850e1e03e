package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// person answers every question with their name, and notes what they were asked.
func person(t *testing.T, url, version, name string) (*servetest.Client, chan string) {
	asked := make(chan string, 10)
	return servetest.ConnectAsking(t, url, "", version, func(question *mcp.ElicitParams) *mcp.ElicitResult {
		asked <- question.Message
		return &mcp.ElicitResult{Action: "accept", Content: args{"username": name}}
	}), asked
}

func TestAQuestionReachesTheCallerInBothErasAfterOneConfirmation(t *testing.T) {
	l := servetest.Listen(
		t,
		server(),
		configured(t, "servers: {fixture: }", "MCP_HTTP_NO_AUTH=1", "MCP_CONFIRM=fixture_test_elicitation")...)
	for _, version := range servetest.Eras() {
		c, asked := person(t, l.URL, version, "first")
		servetest.Contains(t, c.OK("fixture_test_elicitation", args{"message": "Who?"}), "accept map[username:first]")
		servetest.Contains(t, <-asked, "Run fixture_test_elicitation?")
		servetest.Equal(t, []any{<-asked, len(asked)}, []any{"Who?", 0})
	}
	servetest.Connect(t, l.URL, "").Fail("fixture_test_elicitation_sep1034_defaults", nil, "cannot ask")
}

func TestAQuestionNeverReachesAnotherClient(t *testing.T) {
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return fixture() }, nil))
	t.Cleanup(site.Close)
	l := servetest.Listen(t, server(), configured(t, "servers: {fixture: , remote: {url: "+site.URL+"}}", "MCP_HTTP_NO_AUTH=1")...)
	bystander, wronglyAsked := person(t, l.URL, "2025-11-25", "bystander")
	caller, _ := person(t, l.URL, "2026-07-28", "caller")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, name := range []string{"fixture_block", "remote_block"} {
		marks := filepath.Join(t.TempDir(), "marks")
		go bystander.Call(ctx, name, args{"text": marks})
		servetest.Eventually(t, name+" runs", func() bool {
			_, err := os.Stat(marks)
			return err == nil
		})
	}
	// An HTTP stream says whose question it is. On stdio nothing does.
	servetest.Contains(t, caller.OK("remote_test_elicitation", args{"message": "Who?"}), "username:caller")
	caller.Fail("fixture_test_elicitation", args{"message": "Who?"}, "several clients")
	servetest.Equal(t, len(wronglyAsked), 0)
	cancel()
	l.Stop()
}
