package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAChangedFileStartsAndStopsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	const keys = "\nkeys: {me: {token: my-token, admin: true}}"
	s := newSite(t, "servers: {kept: {server: fixture}, changed: {server: fixture}, gone: {server: fixture}}"+keys)
	c := s.connect("my-token")
	c.OK("kept_grow", args{"text": "mark"})
	s.rewrite("servers: {kept: {server: fixture}, changed: {server: fixture, env: {WHO: new}}, added: {server: fixture}}" + keys)
	servetest.Equal(t, c.OK("kept_mark", nil), "grown")
	servetest.Contains(t, c.OK("changed_environment", nil), "WHO=new")
	c.OK("added_repeat", nil)
	c.Fail("gone_repeat", nil, "unknown tool")

	s.rewrite("servers: {kept: {server: fixture, comand: x}}")
	c.OK("added_repeat", nil)
	servetest.Contains(t, s.Stderr(), "nothing has changed")
	servetest.Contains(t, s.state("my-token").Reload.Error, "line 1", "did you mean command")
	servetest.Contains(t, s.ask("my-token", "/metrics", ""), "mcps_gateway_reload_ok 0")
}

func TestSIGHUPReadsAnEnvFileAgain(t *testing.T) {
	t.Parallel()
	env := configured(t, "servers: {fixture: {envFile: vars.env}}")
	variables := filepath.Join(filepath.Dir(fileOf(env)), "vars.env")
	servetest.Must(t, os.WriteFile(variables, []byte("WHO=first\n"), 0o600))
	c := servetest.Spawn(t, command(t, env, "mcp-gateway"))
	servetest.Contains(t, c.OK("fixture_environment", nil), "WHO=first")
	servetest.Must(t, os.WriteFile(variables, []byte("\ufeff# a note\r\nexport WHO=\"the second\"\r\n"), 0o600))
	servetest.Must(t, c.Process.Signal(syscall.SIGHUP))
	servetest.Eventually(t, "the server has the new value", func() bool {
		return slices.Contains(strings.Split(c.Call(t.Context(), "fixture_environment", nil).Text, "\n"), "WHO=the second")
	})
}

func TestAKeyThatEndsTakesItsCallsAndStreamsWithIt(t *testing.T) {
	t.Parallel()
	const file = "servers: {fixture: }\nkeys:\n  boss: {token: boss-token, admin: true}\n"
	for name, end := range map[string]func(*site){
		"removed":   func(s *site) { s.rewrite(file) },
		"new token": func(s *site) { s.rewrite(file + "  guest: {token: another-token}") },
		"revoked":   func(s *site) { servetest.Contains(s.t, s.ask("boss-token", "/api/keys/guest/revoke", "{}"), "200") },
		"expired": func(s *site) {
			s.rewrite(file + "  guest: {token: guest-token, expires: " + time.Now().Add(3*time.Second).Format(time.RFC3339) + "}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, file+"  guest: {token: guest-token}")
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/sse", nil)
			servetest.Must(t, err)
			request.Header.Set("X-API-Key", "guest-token")
			stream, err := (&http.Client{Timeout: time.Minute}).Do(request)
			servetest.Must(t, err)
			defer stream.Body.Close()
			marks := filepath.Join(t.TempDir(), "marks")
			go s.connect("guest-token").Call(t.Context(), "fixture_block", args{"text": marks})
			fileSays(t, marks, "began ")

			end(s)
			fileSays(t, marks, "began cancelled")
			_, err = io.ReadAll(stream.Body)
			servetest.Must(t, err)
			servetest.Contains(t, s.ask("guest-token", "/mcp", listTools), "401")
			s.connect("boss-token").OK("fixture_repeat", nil)
		})
	}
}

func TestKeyAddKeepsTheFileAsItWasWritten(t *testing.T) {
	t.Parallel()
	for _, content := range []string{
		"# mine\nservers:\n  fixture:\n",
		"\ufeff# mine\r\nkeys:\r\n    old: {token: old-token}\r\nservers:\r\n  fixture:",
		"{\n  // mine\n  \"mcpServers\": {\"fixture\": {}},\n}\n",
		"\ufeff{\"keys\": {\"old\": {\"token\": \"old-token\"}}, /* mine */ \"servers\": {\"fixture\": {}}}",
	} {
		env := configured(t, content)
		out, status := servetest.Run(t, server(), env, "key", "add", "phone")
		token, _, _ := strings.Cut(out, "\n")
		servetest.Equal(t, status, 0)
		servetest.Contains(t, servetest.Read(t, fileOf(env)), "mine", config.HashOf(token))
		servetest.Lacks(t, servetest.Read(t, fileOf(env)), token)
		servetest.Connect(t, servetest.Listen(t, server(), env...).URL, token).OK("fixture_repeat", nil)
		out, _ = servetest.Run(t, server(), env, "key", "add", "phone")
		servetest.Contains(t, out, "already")
	}
}

func TestASlowServersLastListIsOfferedAtOnce(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	env := configured(t, `servers: {slow: {command: sh, args: [-c, "test -e hang && sleep 600; exec mcp-fixture"], include: repeat, cwd: "`+
		folder+`"}}`, "XDG_CACHE_HOME="+folder)
	first := servetest.Start(t, server(), env...)
	first.OK("slow_repeat", nil)
	first.Stop()
	servetest.Must(t, os.WriteFile(filepath.Join(folder, "hang"), nil, 0o600))
	servetest.Equal(t, servetest.Start(t, server(), append(env, "GATEWAY_START_WAIT=0")...).Tools(), []string{"slow_repeat"})
}

func TestAnEditorsVariables(t *testing.T) {
	t.Parallel()
	workspace := servetest.Folder(t, servetest.Files{
		".env": "FROM_FILE=yes\nWHO=overruled\n",
		".vscode/mcp.json": `{"servers": {"f": {"command": "mcp-fixture", "envFile": "${workspaceFolder}/.env",
			"env": {"WHO": "${userHome}${/}x", "WHERE": "${workspaceFolder}"}}}}`,
	})
	c := servetest.Start(t, server(), "GATEWAY_CONFIG="+workspace+"/.vscode/mcp.json", "HOME="+workspace)
	servetest.Contains(t, c.OK("f_environment", nil)+"\n", "FROM_FILE=yes\n", "WHO="+workspace+"/x\n", "WHERE="+workspace+"\n")
}
