package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcps/mcps/cua/internal/poll"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !poll.Until(t.Context(), 2*time.Minute, holds) {
		t.Fatal("it never happened that " + what)
	}
}

// usersBrowser starts Chromium as its user would, with one page open, and returns its debugging address.
func usersBrowser(t *testing.T, page string) string {
	t.Helper()
	_, wall, _ := strings.Cut(browserEnv(t)[2], "=")
	profile := t.TempDir()
	startProgram(t, nil, servetest.Program(t, "chromium"), "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--proxy-server="+wall,
		"--remote-debugging-port=0", "--user-data-dir="+profile, page)
	var port string
	eventually(t, "the browser started", func() bool {
		written, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		var found bool
		port, _, found = strings.Cut(string(written), "\n")
		return found
	})
	return "http://127.0.0.1:" + port
}

// startProgram runs a program until the test ends.
func startProgram(t testing.TB, env []string, command ...string) {
	t.Helper()
	environ := servetest.Environ(t, env...)
	runner := new(proc.Runner)
	t.Cleanup(func() { servetest.Must(t, runner.Close()) })
	_, err := runner.Start(context.WithoutCancel(t.Context()), proc.Command{Args: command, Env: environ, Leftovers: proc.StopLeftovers})
	servetest.Must(t, err)
}

// get returns a page of the test's own, or why it could not.
func get(t testing.TB, address string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	servetest.Must(t, err)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	servetest.Must(t, err)
	return string(body)
}

func TestIsAGuestInTheUsersBrowser(t *testing.T) {
	t.Parallel()
	var reached sync.Map
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { reached.Store(r.URL.Path, true) }))
	defer other.Close()
	// The guard allows the name localhost and refuses 127.0.0.1, though both are the test's own servers.
	away := other.Listener.Addr().String()
	addresses := strings.NewReplacer("AWAY", away, "NEAR", strings.Replace(away, "127.0.0.1", "localhost", 1))
	site := strings.Replace(serveSite(t, map[string]string{
		"/diary": `<script>document.cookie = 'user=ada'; localStorage.theme = 'dark'; document.title = 'Signed in'</script>`,
		"/":      `<script>document.write(document.cookie, ' ', localStorage.theme)</script>`,
		"/links": `<a href=/away target=_blank>Popup</a> <a href=/away>Link</a>`,
		"/scripts": addresses.Replace(`<img src=http://AWAY/image><iframe src=http://AWAY/frame></iframe><script>
const socket = url => new Promise(done => { try { new WebSocket(url).onclose = done } catch { done() } })
const work = "fetch('http://AWAY/worker').catch(() => {})" +
	".then(() => (" + socket + ")('ws://AWAY/worker-socket')).then(() => postMessage(1))"
const worker = new Promise(done => new Worker(URL.createObjectURL(new Blob([work]))).onmessage = done)
Promise.allSettled([fetch('http://AWAY/fetch'), socket('ws://AWAY/socket'), socket('ws://NEAR/allowed'), worker])
	.then(() => document.body.append('all ' + 'tried'))</script>`),
	}, func(mux *http.ServeMux) {
		mux.Handle("/away", http.RedirectHandler(other.URL+"/redirect", http.StatusFound))
	}), "127.0.0.1", "localhost", 1)
	debugger := usersBrowser(t, site+"/diary")
	tabs := func() string { return get(t, debugger+"/json/list") }
	eventually(t, "the user signed in", func() bool { return strings.Contains(tabs(), "Signed in") })

	v := visit(t, site, "CUA_CDP_URL="+debugger, "MCP_ALLOWED_HOSTS=localhost", "CUA_BROWSER_TIMEOUT=90s")
	servetest.Contains(t, v.open("/"), "user=ada dark")
	servetest.Lacks(t, v.do("tabs", nil), "diary")
	v.Fail("browser_navigate", args{"url": site + "/away"}, "MCP_ALLOWED_HOSTS")
	v.Fail("browser_navigate", args{"url": strings.Replace(debugger, "127.0.0.1", "localhost", 1) + "/json/list"}, "debugging port")
	v.open("/scripts")
	v.do("wait", args{"text": "all tried", "timeout": 60})
	for i, click := range []args{{"text": "Popup"}, {"text": "Link", "modifiers": "ctrl"}} {
		v.open("/links")
		v.Call(t.Context(), "browser_click", click)
		eventually(t, "the new tab was refused its page", func() bool {
			return strings.Contains(v.Call(t.Context(), "browser_snapshot", nil).Text, "MCP_ALLOWED_HOSTS")
		})
		servetest.Contains(t, v.do("tabs", nil), fmt.Sprintf("%d: ", i+2))
	}
	var paths []any
	for path := range reached.Range {
		paths = append(paths, path)
	}
	servetest.Equal(t, paths, []any{"/allowed"})

	out, status := servetest.Run(t, server(), append(browserEnv(t), "CUA_CDP_URL="+debugger), "call", "browser_navigate", "url="+site+"/?once")
	servetest.Contains(t, out, "user=ada")
	servetest.Equal(t, status, 0)
	eventually(t, "the tab was closed", func() bool { return !strings.Contains(tabs(), "?once") })
	servetest.Contains(t, tabs(), "Signed in")
}

func TestAnAbsentBrowserIsNamed(t *testing.T) {
	c := servetest.Start(t, server(), "CUA_CDP_URL="+serveSite(t, map[string]string{"/json/version": "Hello"}))
	c.Fail("browser_navigate", args{"url": "site.test"}, "CUA_CDP_URL", "not as a browser does", "--remote-debugging-port")
	out, status := servetest.Run(t, server(), []string{"CUA_CDP_URL=ftp://localhost"}, "tools")
	servetest.Contains(t, out, "CUA_CDP_URL must be")
	servetest.Equal(t, status, 1)
}
