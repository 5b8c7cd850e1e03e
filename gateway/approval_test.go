package main

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/gateway/internal/access"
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
	var queue []access.Approval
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

func TestAKeysConfirmIsNeverPutToItsOwnClient(t *testing.T) {
	t.Parallel()
	s := newSite(t, withApprovals+"approval_timeout: 1")
	for _, version := range servetest.Eras() {
		c := servetest.ConnectAsking(t, s.URL, "child-token", version, func(*mcp.ElicitParams) *mcp.ElicitResult {
			return &mcp.ElicitResult{Action: "accept"}
		})
		c.Fail("fixture_grow", args{"text": "never"}, "nobody allowed")
	}
}

func TestWhoeverApprovesSeesTheWholeCall(t *testing.T) {
	t.Parallel()
	s := newSite(t, withApprovals)
	padding := strings.Repeat("a line\n", 5000)
	s.waiting(t.Context(), "child-token", "fixture_grow", args{"text": padding + `{"token": 1.10}` + "\r\n" + padding})
	shown := s.state("parent-token").Approvals[0].Shown
	servetest.Contains(t, shown, "text:\n  | a line\n", `  | {"token": 1.10}<U+000D>`)
	servetest.Equal(t, strings.Count(shown, "a line"), 10000)
}

func TestAGuardOnDeleteCoversAPatchThatDeletes(t *testing.T) {
	t.Parallel()
	work := servetest.Folder(t, servetest.Files{"a.txt": "x\n"})
	s := newSite(t, `
servers:
  open: {server: filesystem, env: {FILESYSTEM_ROOTS: "${WORK}"}}
  shut: {server: filesystem, env: {FILESYSTEM_ROOTS: "${WORK}"}, exclude: delete}
  asks: {server: filesystem, env: {FILESYSTEM_ROOTS: "${WORK}"}, confirm: delete}
approval_timeout: 1
keys: {free: {token: free-token}, barred: {token: barred-token, exclude: open_delete}}`, "WORK="+work, installed(t, "filesystem"))
	for name, token := range map[string]string{"open": "barred-token", "shut": "free-token", "asks": "free-token"} {
		c := s.connect(token)
		c.Fail(name+"_patch", args{"diff": "*** Begin Patch\n*** Delete File: a.txt\n*** End Patch\n"}, "nothing was done")
		c.OK(name+"_patch", args{"diff": "*** Begin Patch\n*** Add File: " + name + "\n+y\n*** End Patch\n"})
	}
	servetest.Equal(t, servetest.Read(t, work+"/a.txt"), "x\n")
}

func TestAClientThatCanAskIsAsked(t *testing.T) {
	t.Parallel()
	s := newSite(t, withApprovals)
	for _, version := range servetest.Eras() {
		answers := make(chan string, 2)
		answers <- "accept"
		answers <- "decline"
		c := servetest.ConnectAsking(t, s.URL, "other-token", version, func(*mcp.ElicitParams) *mcp.ElicitResult {
			return &mcp.ElicitResult{Action: <-answers}
		})
		servetest.Equal(t, c.OK("fixture_repeat", args{"text": "a"}), "a")
		c.Fail("fixture_repeat", nil, "did not allow")
	}
}
