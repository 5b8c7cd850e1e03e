package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAKeysOwnListsAndLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t, `
servers: {fixture: }
metrics_token: metrics-token
keys:
  picky: {token: picky-token, include: ["fixture_r*", grow], exclude: grow}
  narrow: {token: narrow-token, max_calls: 1}
  paced: {token: paced-token, calls_per_minute: 1}`)
	picky, narrow, paced := s.connect("picky-token"), s.connect("narrow-token"), s.connect("paced-token")
	servetest.Equal(t, picky.Tools(), []string{"fixture_repeat"})
	picky.Fail("fixture_grow", nil, "may not use")

	marks := filepath.Join(t.TempDir(), "marks")
	ctx, cancel := context.WithCancel(t.Context())
	go narrow.Call(ctx, "fixture_block", args{"text": marks})
	fileSays(t, marks, "began ")
	narrow.Fail("fixture_repeat", nil, "max_calls")
	picky.OK("fixture_repeat", nil)
	cancel()
	servetest.Eventually(t, "the slot is free", func() bool { return !narrow.Call(t.Context(), "fixture_repeat", nil).IsError })

	paced.OK("fixture_repeat", nil)
	paced.Fail("fixture_repeat", nil, "calls_per_minute")

	picky.Fail("made_up", nil)
	metrics := s.ask("metrics-token", "/metrics", "")
	servetest.Contains(t, metrics, `mcps_gateway_server_up{server="fixture"} 1`,
		`mcps_gateway_calls_total{key="paced",outcome="ok",server="fixture",tool="fixture_repeat"} 1`,
		`mcps_gateway_calls_total{key="paced",outcome="error",server="fixture",tool="fixture_repeat"} 1`)
	servetest.Lacks(t, metrics, "made_up")
	servetest.Contains(t, s.ask("", "/metrics", ""), "401")
	servetest.Contains(t, s.ask("picky-token", "/metrics", ""), "403")
	servetest.Contains(t, s.ask("metrics-token", "/mcp", listTools), "401")
}

func TestEachKeyGetsItsOwnInstance(t *testing.T) {
	t.Parallel()
	s := newSite(t, `
servers:
  own: {server: fixture, per_key: true, idle_timeout: 2, env: {WHO: "${key:name}", API_KEY: "${key:API_KEY}", ROOM: "${key:ROOM:-hall}"}}
keys:
  first: {token: first-token, env: {API_KEY: hunter22, ROOM: attic}}
  second: {token: second-token, env: {API_KEY: swordfish}}
  third: {token: third-token}`)
	first, second := s.connect("first-token"), s.connect("second-token")
	servetest.Contains(t, first.OK("own_environment", nil), "WHO=first", "ROOM=attic", "API_KEY=[redacted secret]")
	servetest.Contains(t, second.OK("own_environment", nil), "WHO=second", "ROOM=hall")
	s.connect("third-token").Fail("own_environment", nil, "needs API_KEY in the env of the key third")
	servetest.Eventually(t, "the idle instance has stopped", func() bool { return s.state("first-token").Servers[0].State == "on demand" })
	servetest.Equal(t, slices.Contains(first.Tools(), "own_repeat"), true)
	servetest.Contains(t, first.OK("own_environment", nil), "WHO=first")
}

func TestKeysAreKeptApartAndLoseTheirJobs(t *testing.T) {
	t.Parallel()
	path := installed(t, "shell")
	address := "127.0.0.1:" + servetest.FreePort(t)
	remote := command(t, []string{path, "MCP_HTTP_TOKEN=inner-token"}, "sh", "-c", "exec mcp-shell --http "+address)
	servetest.Must(t, remote.Start())
	t.Cleanup(func() {
		_ = remote.Process.Signal(os.Interrupt)
		_ = remote.Wait()
	})
	for _, entry := range []string{"prefix: ''", "prefix: '', token: inner-token, url: 'http://" + address + "/mcp'"} {
		s := newSite(t, "servers: {shell: {"+entry+"}}\nkeys: {a: {token: a-token}, b: {token: b-token, admin: true}}", path)
		owner, other, child := s.connect("a-token"), s.connect("b-token"), filepath.Join(t.TempDir(), "child")
		servetest.Eventually(t, "the shell is there", func() bool { return len(owner.Tools()) > 0 })
		for range 32 {
			other.OK("execute_command", args{"script": "sleep 600", "background": true})
		}
		owner.OK("execute_command", args{"script": "echo private; echo $$ > " + child + "; sleep 600", "background": true})
		servetest.Contains(t, owner.OK("read_job", args{"job_id": 1}), "private")
		servetest.Lacks(t, other.OK("read_output", args{"job_id": 1}), "private")

		began, waiting := filepath.Join(t.TempDir(), "began"), make(chan servetest.Reply, 1)
		script := "printf yes > " + began + "; sleep 600"
		go func() { waiting <- owner.Call(t.Context(), "execute_command", args{"script": script}) }()
		fileSays(t, began, "yes")
		servetest.Contains(t, s.ask("b-token", "/api/keys/a/revoke", "{}"), "200")
		servetest.Contains(t, (<-waiting).Text, "the key or the sign-in behind this call has ended")
		proctest.Ends(t, child)
		servetest.Lacks(t, other.OK("list_jobs", nil), "stopped")
	}
}

func TestAnInstanceWithARunningJobIsNotIdle(t *testing.T) {
	t.Parallel()
	s := newSite(t, "servers: {shell: {per_key: true, idle_timeout: 1}}\nkeys: {a: {token: a-token}}", installed(t, "shell"))
	done := filepath.Join(t.TempDir(), "done")
	s.connect("a-token").OK("shell_execute_command", args{"script": "sleep 4; printf yes > " + done, "background": true})
	fileSays(t, done, "yes")
	servetest.Eventually(t, "it has stopped", func() bool { return s.state("a-token").Servers[0].State == proxy.OnDemand })
}
