package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/gateway/internal/dashboard"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// A site is a gateway that serves HTTP, with a file that the test can change.
type site struct {
	t *testing.T
	*servetest.Listener
	file string
	env  []string
}

func newSite(t *testing.T, content string, env ...string) *site {
	t.Helper()
	env = configured(t, content, append([]string{"GATEWAY_STATE_DIR=" + t.TempDir(), "MCP_LOG_LEVEL=info"}, env...)...)
	return &site{t, servetest.Listen(t, server(), env...), fileOf(env), env}
}

// newPublicSite has OAuth on.
func newPublicSite(t *testing.T, content string, env ...string) *site {
	t.Helper()
	address := "127.0.0.1:" + servetest.FreePort(t)
	return newSite(t, content, append(env, "MCP_HTTP_ADDR="+address, "GATEWAY_PUBLIC_URL=http://"+address)...)
}

func fileOf(env []string) string { return strings.TrimPrefix(env[0], "GATEWAY_CONFIG=") }

// rewrite changes the file, and waits until the gateway has read it.
func (s *site) rewrite(content string) {
	s.t.Helper()
	before := strings.Count(s.Stderr(), "reloaded")
	servetest.Must(s.t, os.WriteFile(s.file, []byte(content), 0o600))
	servetest.Eventually(s.t, "the file has been read", func() bool { return strings.Count(s.Stderr(), "reloaded") > before })
}

func (s *site) connect(token string) *servetest.Client { return servetest.Connect(s.t, s.URL, token) }

// ask gets a path or, given a body, posts to it. It returns the status, the challenge and the reply.
func (s *site) ask(token, path, body string) string { return ask(s.t, s.URL+path, token, body) }

// stateView is what the tests read of the dashboard's state.
type stateView struct {
	Servers []struct {
		Name                     string
		State                    proxy.State
		Problems                 []proxy.Problem
		TakesSignIn, NeedsSignIn bool
	}
	Calls     []activity.Call
	Approvals []access.Approval
	Reload    *dashboard.Reload
}

func (s *site) state(token string) stateView {
	s.t.Helper()
	_, reply, _ := strings.Cut(s.ask(token, "/api/state", ""), "\n")
	return servetest.Decode[stateView](s.t, reply)
}

func ask(t *testing.T, url, token, body string) string {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	servetest.Must(t, err)
	request.Header = http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response, err := http.DefaultClient.Do(request)
	servetest.Must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	servetest.Must(t, err)
	return response.Status + " " + response.Header.Get("WWW-Authenticate") + "\n" + string(content)
}

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

// command runs a program with a test's environment.
func command(t *testing.T, env []string, line ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Env = servetest.Environ(t, env...)
	return cmd
}

// fileSays waits until the marks of the fixture's block tool are as wanted.
func fileSays(t *testing.T, path, want string) {
	t.Helper()
	servetest.Eventually(t, path+" says "+want, func() bool {
		marks, _ := os.ReadFile(path)
		return string(marks) == want
	})
}
