//go:build unix

package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const (
	runButton = "#panel button.primary"
	outcome   = "#panel .outcome"
	myKey     = "\nkeys: {me: {token: my-token, admin: true}}"
)

// runAnyway runs a destructive tool.
func (p page) runAnyway() {
	p.t.Helper()
	p.click(runButton, "")
	p.click("dialog button", "Run it")
}

func TestTheDashboardDestroysNothingUnasked(t *testing.T) {
	programs := installed(t, "filesystem", "memory", "shell")
	onBothScreens(t, func(t *testing.T, p page) {
		folder := servetest.Folder(t, servetest.Files{"notes.txt": "Shopping\n\tmilk\n\t\"free-range\" eggs\n"})
		s := newSite(t, fmt.Sprintf("servers: {filesystem: {env: {FILESYSTEM_ROOTS: %q}}, memory: , shell: }", folder)+myKey, programs)
		p.signIn(s.URL, "my-token")

		p.choose("filesystem_write")
		p.fill("path", "notes.txt")
		p.enter()
		p.sees("dialog", "content is empty, and will be sent empty")
		p.inspect("question")
		p.enter() // on Cancel, which has the focus
		p.until(`!$("dialog") && $("[name=path]").value === "notes.txt"`)

		p.choose("filesystem_read")
		p.fill("path", "notes.txt")
		p.enter()
		p.sees(".result pre", "\tmilk\n")
		p.until(`inView($(".outcome", "Done")) && inView($(".result")) && document.activeElement.name === "path"`)

		p.choose("filesystem_edit")
		p.fill("path", "notes.txt")
		p.fill("old", "\tmilk\n")
		p.click("[aria-label='Send empty: new']", "")
		p.runAnyway()
		p.sees(".result pre .bad", "-\tmilk")
		servetest.Equal(t, servetest.Read(t, folder, "notes.txt"), "Shopping\n\t\"free-range\" eggs\n")
		p.inspect("diff")

		p.choose("memory_add_memory")
		p.fill("name", "Boiler")
		p.fill("content", "The boiler is serviced in May.")
		p.fill("tags", `["work" "home"]`)
		p.click(runButton, "")
		p.sees(outcome, "tags: This is not JSON: see line 1, column 9")
		p.fill("tags", "work, home")
		p.clickTimes(runButton, "", 2)
		p.sees(outcome, "Done")
		servetest.Contains(t, s.connect("my-token").OK("memory_search_memory", args{"query": "boiler"}), `"home"`, `"work"`)
		adds := 0
		for _, call := range s.state("my-token").Calls {
			adds += strings.Count(call.Tool, "add_memory")
		}
		servetest.Equal(t, adds, 1)

		p.choose("shell_execute_command")
		p.fill("script", "echo one; echo two; no-such-program")
		p.runAnyway()
		p.sees(outcome, "Failed")
		p.sees(".result pre", "one\ntwo")
		s.connect("my-token").Fail("made_up", nil)
		p.click("nav a", "Calls")
		p.click("#only-failed", "")
		p.sees("#call-list", "made_up")
		p.until(`!$("#call-list", "filesystem_read")`)
		p.click("#call-list summary", "shell_execute_command")
		p.sees("#call-list details[open]", "echo one; echo two")
		p.inspect("calls")
		p.click("#call-list button", "Run again")
		p.until(`$("[name=script]")?.value.includes("no-such-program")`)
	})
}

func TestTheDashboardKeepsCallsAndInput(t *testing.T) {
	onBothScreens(t, func(t *testing.T, p page) {
		const planTool = `{"name":"plan","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","properties":{
			"title":{"type":"string"},"size":{"enum":["s","m"]},"skipped":{"type":"string"},
			"steps":{"type":"array","items":{"type":"object","properties":{"days":{"type":"integer"}}}}}}}`
		file, _ := scripted(t, "verbatim: true}, fixture: {", servetest.Files{"tools/list": listing(planTool)})
		s := newSite(t, file+myKey)
		p.signIn(s.URL, "my-token")

		p.choose("s_plan")
		p.click("[aria-label='Send empty: title']", "")
		p.click("#panel button", "Add to steps")
		p.press("12345678901234567")
		p.enter()
		p.sees(outcome, "Done")
		p.click(".result summary", "JSON")
		p.until(`$(".result details pre").innerText.replace(/\s/g, "").includes('{"title":"","steps":[{"days":12345678901234567}]}')`)
		p.inspect("form")

		marks := filepath.Join(t.TempDir(), "marks")
		p.choose("fixture_block")
		p.fill("text", marks)
		p.runAnyway()
		fileSays(t, marks, "began ")
		p.choose("fixture_repeat")
		p.fill("text", "<img src=x>")
		p.click(runButton, "")
		p.until(`$(".result", "<img src=x>") && !$(".result img")`)
		p.choose("fixture_test_image_content")
		p.click(runButton, "")
		p.until(`$(".result img")?.naturalWidth === 1`)
		p.choose("fixture_block")
		p.until(fmt.Sprintf(`$("[name=text]").value === %q && $("#panel progress")`, marks))
		p.click("#panel button", "Cancel")
		p.sees(outcome, "Cancelled")
		fileSays(t, marks, "began cancelled")
	})
}

func TestTheGatewayIsRunFromTheDashboard(t *testing.T) {
	onBothScreens(t, func(t *testing.T, p page) {
		s := newPublicSite(t, strings.Replace(withApprovals, "{fixture:", "{missing: , fixture:", 1))
		p.run(chromedp.Navigate(register(t, s.URL).link(nil)))
		p.sees("body", "<b>Notes</b>")
		p.inspect("consent")
		issued := register(t, s.URL).signIn("other-token")
		s.connect(issued.Access).Fail("fixture_crash", args{"text": t.TempDir() + "/marks"})

		p.signIn(s.URL, "parent-token")
		p.sees("#servers", "mcp-missing is neither")
		_, reply := s.waiting(t.Context(), "child-token", "fixture_repeat", args{"text": "please"})
		p.sees("#approvals", "please")
		p.inspect("overview")
		p.click("#approvals button", "Allow")
		servetest.Equal(t, (<-reply).Text, "please")
		p.sees("#chart", "2 calls, of which 1 failed")

		p.click("#Log-fixture", "")
		p.sees("dialog pre", "out of luck")
		p.inspect("log")
		p.press(kb.Escape)
		other := s.connect("other-token")
		other.OK("fixture_grow", args{"text": "mark"})
		servetest.Eventually(t, "the new tool works", func() bool { return !other.Call(t.Context(), "fixture_mark", nil).IsError })
		p.click("#Restart-fixture", "")
		p.click("dialog button", "Restart it")
		servetest.Eventually(t, "it has been restarted", func() bool { return other.Call(t.Context(), "fixture_mark", nil).IsError })
		s.rewrite("servers: [")
		p.sees("#reload", "was not reloaded")

		p.click("nav a", "Access")
		p.sees("#clients", "last used")
		p.inspect("access")
		p.click("#clients button", "Revoke")
		p.click("dialog button", "Revoke it")
		p.sees("#no-clients", "None")
		servetest.Equal(t, s.admits(issued.Access), false)
		p.click("nav a", "Connect")
		p.sees("#entry", s.URL+"/mcp")
		p.inspect("connect")

		p.click("#sign-out", "")
		p.sees("#sign-in", "")
		p.inspect("sign-in")
	})
}

func TestTheDashboardSaysWhatBecameOfTheGateway(t *testing.T) {
	p, address := newPage(t, 1100), "127.0.0.1:"+servetest.FreePort(t)
	env := configured(t, "servers: {fixture: }", "GATEWAY_STATE_DIR="+t.TempDir(), "MCP_HTTP_ADDR="+address)
	first := command(t, append(env, "MCP_HTTP_TOKEN=the-first-token"), "mcp-gateway")
	running := servetest.Launch(t, first)
	running.Await("Serving")
	p.run(chromedp.Navigate("http://anyone:the-first-token@" + address))
	p.sees("#servers .good", "running")
	servetest.Must(t, first.Process.Signal(syscall.SIGSTOP))
	p.until(`$("#alert", "paused") && !$("#servers .good")`)
	running.Kill()
	p.sees("#alert", "has stopped")
	servetest.Listen(t, server(), append(env, "MCP_HTTP_TOKEN=the-second-token")...)
	p.sees("#sign-in", "no longer takes your token")
}

func TestTheDashboardKeepsToTheKey(t *testing.T) {
	t.Parallel()
	s := newSite(t, withKeys)
	s.connect("owner-token").OK("vault_repeat", args{"text": "guest-token"})
	servetest.Contains(t, s.ask("", "", ""), "401", "Basic")
	servetest.Contains(t, s.ask("owner-token", "/api/calls/1", ""), `"tool":"vault_repeat"`, `"text":"[redacted secret]"`)
	servetest.Lacks(t, s.ask("guest-token", "/api/state", "")+s.ask("guest-token", "/api/access", ""), "vault", "owner")
	servetest.Contains(t, s.ask("reader-token", "/api/calls/1", ""), "404")
	servetest.Contains(t, s.ask("guest-token", "/api/call", `{"name":"vault_repeat"}`), "404")
	servetest.Contains(t, s.ask("reader-token", "/api/call", `{"name":"open_grow"}`), "404")
	for _, path := range []string{"/api/servers/open/restart", "/api/servers/open/login", "/api/keys/owner/revoke"} {
		servetest.Contains(t, s.ask("guest-token", path, "{}"), "403")
	}
	s.rewrite(withKeys + "dashboard: off")
	servetest.Contains(t, s.ask("owner-token", "", ""), "404")
}

func TestAnotherSiteCannotUseASession(t *testing.T) {
	t.Parallel()
	s := newSite(t, withKeys)
	post := func(path, body string, header http.Header) (int, []*http.Cookie) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+path, strings.NewReader(body))
		servetest.Must(t, err)
		request.Header = header
		response, err := http.DefaultClient.Do(request)
		servetest.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode, response.Cookies()
	}
	_, cookies := post("/api/session", `{"token":"owner-token"}`, http.Header{"Content-Type": {"application/json"}})
	servetest.Equal(t, []any{cookies[0].HttpOnly, cookies[0].SameSite}, []any{true, http.SameSiteStrictMode})
	status := func(path, contentType, origin string) int {
		header := http.Header{"Cookie": {cookies[0].Name + "=" + cookies[0].Value}, "Content-Type": {contentType}, "Origin": {origin}}
		code, _ := post(path, `{"name":"open_repeat"}`, header)
		return code
	}
	servetest.Equal(t, status("/api/call", "application/json", s.URL), http.StatusOK)
	servetest.Equal(t, status("/api/call", "application/json", "https://other.example"), http.StatusForbidden)
	servetest.Equal(t, status("/api/call", "text/plain", s.URL), http.StatusBadRequest)
	servetest.Equal(t, status("/mcp", "application/json", s.URL), http.StatusUnauthorized)
	status("/api/session/end", "application/json", s.URL)
	servetest.Equal(t, status("/api/call", "application/json", s.URL), http.StatusUnauthorized)
}
