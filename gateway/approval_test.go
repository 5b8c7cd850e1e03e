package main

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const withApprovals = `
servers: {fixture: {confirm: repeat}}
keys:
  parent: {token: parent-token, admin: true}
  child: {token: child-token, confirm: changes}
  other: {token: other-token}
`

// waiting makes a call in the background, and returns its place in the queue.
func (s *site) waiting(ctx context.Context, token, name string, a args) (path string, reply chan servetest.Reply) {
	s.t.Helper()
	c := s.connect(token)
	reply = make(chan servetest.Reply, 1)
	go func() { reply <- c.Call(ctx, name, a) }()
	var queue []approvalView
	servetest.Eventually(s.t, "the call waits", func() bool {
		queue = s.state(token).Approvals
		return len(queue) > 0
	})
	return "/api/approvals/" + queue[0].ID, reply
}

func TestACallWaitsForAnotherKeysYes(t *testing.T) {
	t.Parallel()
	const allow, refuse = `{"allow":true}`, `{"allow":false}`
	s := newSite(t, withApprovals)
	path, reply := s.waiting(t.Context(), "child-token", "fixture_repeat", args{"text": "yes"})
	servetest.Contains(t, s.ask("child-token", path, allow), "409", "other than the one that made it")
	servetest.Contains(t, s.ask("other-token", path, allow), "409")
	servetest.Equal(t, len(s.state("other-token").Approvals), 0)
	servetest.Contains(t, s.ask("parent-token", path, allow), "200")
	servetest.Equal(t, (<-reply).Text, "yes")

	path, reply = s.waiting(t.Context(), "child-token", "fixture_grow", args{"text": "never"})
	servetest.Contains(t, s.ask("parent-token", path, refuse), "200")
	servetest.Contains(t, (<-reply).Text, "a person refused")
	s.connect("other-token").Fail("fixture_never", nil, "unknown tool")

	ctx, cancel := context.WithCancel(t.Context())
	path, _ = s.waiting(ctx, "parent-token", "fixture_repeat", nil)
	servetest.Contains(t, s.ask("parent-token", path, allow), "409")
	cancel()
	servetest.Eventually(t, "the cancelled call has left", func() bool { return len(s.state("parent-token").Approvals) == 0 })
}

func TestNoAnswerInTimeIsANo(t *testing.T) {
	t.Parallel()
	c := newSite(t, withApprovals+"approval_timeout: 1").connect("child-token")
	c.Fail("fixture_repeat", nil, "nobody allowed")
	c.OK("fixture_test_simple_text", nil)
	start(t, withApprovals).Fail("fixture_repeat", nil, "no dashboard")
}

func TestAnAnswerToNoQuestionSkipsNoApproval(t *testing.T) {
	t.Parallel()
	c := newSite(t, withApprovals+"approval_timeout: 1").connect("child-token")
	result, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{
		Name:           "fixture_repeat",
		RequestState:   "made-up",
		InputResponses: mcp.InputResponseMap{"question": &mcp.ElicitResult{Action: "accept"}},
	})
	servetest.Must(t, err)
	servetest.Equal(t, result.IsError, true)
}

func TestAClientThatCanAskIsAsked(t *testing.T) {
	t.Parallel()
	s := newSite(t, withApprovals)
	for _, version := range servetest.Eras() {
		answers := make(chan string, 2)
		answers <- "accept"
		answers <- "decline"
		c := servetest.ConnectAsking(t, s.URL, "child-token", version, func(*mcp.ElicitParams) *mcp.ElicitResult {
			return &mcp.ElicitResult{Action: <-answers}
		})
		servetest.Equal(t, c.OK("fixture_repeat", args{"text": "a"}), "a")
		c.Fail("fixture_repeat", nil, "did not allow")
	}
}
