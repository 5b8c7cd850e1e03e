//go:build unix

package main

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// openCall opens the latest call of a tool.
func (p page) openCall(name string) {
	p.t.Helper()
	p.click("nav a", "Calls")
	p.click("#call-list details:not([open]) summary", name)
}

func (p page) runAgain(name string) {
	p.t.Helper()
	p.openCall(name)
	p.click("#call-list button", "Run again")
	p.sees("#panel h2", name)
}

// closeCalls leaves no call open, so that the next one's button is the only one.
func (p page) closeCalls() {
	p.until(`document.querySelectorAll("#call-list details").forEach((call) => call.open = false) ?? true`)
}

func TestTheDashboardAltersNothing(t *testing.T) {
	programs := installed(t, "filesystem", "shell")
	onBothScreens(t, func(t *testing.T, p page) {
		folder := servetest.Folder(t, servetest.Files{"a.txt": "one\ttwo  three"})
		const freeTool = `{"name":"free","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","properties":{
			"data":{"type":"object"},"id":{"anyOf":[{"type":"string"},{"type":"integer"}]},"password":{"type":"string"}}}}`
		others := fmt.Sprintf("verbatim: true}, shell: {cwd: %q}, filesystem: {env: {FILESYSTEM_ROOTS: %[1]q}", folder)
		file, _ := scripted(t, others, servetest.Files{"tools/list": listing(freeTool)})
		s := newSite(t, file+myKey, programs, "GATEWAY_START_WAIT=60")
		me := s.connect("my-token")
		p.signIn(s.URL, "my-token")

		const settings = `{"z": "old", "2": 1.10,  "1": [{"id": 12345678901234567890}]}`
		me.OK("filesystem_write", args{"path": "s.json", "content": settings})
		p.runAgain("filesystem_write")
		p.until(`$("[name=content]").value = $("[name=content]").value.replace("old", "new")`)
		p.runAnyway()
		p.sees(outcome, "Done")
		servetest.Equal(t, servetest.Read(t, folder, "s.json"), strings.Replace(settings, "old", "new", 1))
		p.fill("path", "other.json")
		p.until(`$(".result summary", "earlier input") && !$(".result dl")`)
		p.closeCalls()

		long := strings.Repeat("a line\r\n", 500)
		me.OK("shell_execute_command", args{"script": "cat >> copy.txt", "stdin": long})
		p.runAgain("shell_execute_command")
		p.click(runButton, "")
		p.until(`inView($("dialog h2")) && inView($("dialog button", "Run it"))`)
		p.inspect("long-question")
		p.click("dialog button", "Run it")
		p.sees(outcome, "Done")
		servetest.Equal(t, servetest.Read(t, folder, "copy.txt"), long+long)
		p.closeCalls()

		const data = `{"2":1.10,"1":1e3}`
		s.ask("my-token", "/api/call", `{"name":"s_free","arguments":{"data":`+data+`,"password":"sesame"}}`)
		p.runAgain("s_free")
		p.click(runButton, "")
		p.sees(outcome, "cannot run without password")
		p.fill("password", "open")
		p.fill("id", "A-1")
		p.click(runButton, "")
		p.click(".result summary", "JSON")
		p.until(fmt.Sprintf(`$(".result details pre").innerText.replace(/\s/g, "").includes(%q)`, `"data":`+data+`,"id":"A-1"`))
		p.fill("data", "LANG=a b")
		p.sees(".preview", `Sent as {"LANG":"a b"}`)
		p.inspect("pairs")
		p.closeCalls()

		me.OK("filesystem_edit", args{"path": "a.txt", "old": "one\ttwo", "new": "1  2"})
		p.openCall("filesystem_edit")
		p.until(`$("#call-list dd", "1  2") && $("#call-list pre", "one\ttwo")`)
		me.Fail("made_up", args{"colour": "mauve", "password": "sesame"})
		p.openCall("made_up")
		p.until(`$("#call-list details[open]", "mauve") && !$("#call-list details", "sesame")`)
		p.inspect("details")
	})
}

func TestTheDashboardLosesNoCall(t *testing.T) {
	programs := installed(t, "shell")
	onBothScreens(t, func(t *testing.T, p page) {
		folder := t.TempDir()
		s := newSite(t, fmt.Sprintf("servers: {fixture: , shell: {cwd: %q}}\n", folder)+
			"keys: {me: {token: my-token, admin: true}, a: {token: a-token}, b: {token: b-token}}", programs, "GATEWAY_START_WAIT=60")
		me := s.connect("my-token")
		me.Fail("first_slip", nil)
		me.Fail("second_slip", nil)
		for _, token := range []string{"my-token", "a-token", "b-token"} {
			for range 101 {
				s.ask(token, "/api/call", `{"name":"fixture_repeat"}`)
			}
		}
		me.OK("fixture_test_image_content", nil)
		me.OK("fixture_repeat", args{"text": "word ", "times": 6000})
		p.signIn(s.URL, "my-token")
		p.openCall("fixture_repeat")
		p.until(`$("#call-list pre", "word word")?.textContent.length === 30000`)
		p.openCall("fixture_test_image_content")
		p.until(`$("#call-list img")?.naturalWidth === 1`)
		p.closeCalls()
		p.click("#only-failed", "")
		p.until(`$("#call-list", "first_slip") && $("#call-list", "second_slip") && !$("#call-list", "fixture")`)

		p.click("nav a", "Tools")
		p.click("#search", "")
		p.press("running shell commands")
		p.until(`$("#tool-list button")?.id === "tool-shell_execute_command"`)
		p.choose("shell_execute_command")
		p.fill("script", "echo so far; printf begun > marks; sleep 600")
		p.fill("timeout", "600")
		p.runAnyway()
		fileSays(t, filepath.Join(folder, "marks"), "begun")
		p.run(chromedp.Navigate(s.URL + "/?again#tools"))
		p.until(`$("[name=script]")?.value.includes("sleep 600")`)
		p.inspect("running")
		p.click("#panel button", "Cancel")
		p.sees(outcome, "Cancelled")
		p.sees(".result pre", "so far\n")
		p.inspect("cancelled")

		s.Stop()
		p.runAnyway()
		p.sees(outcome, "cannot be reached")
	})
}

func TestATapAllowsOnlyTheCallThatItWasMeantFor(t *testing.T) {
	onBothScreens(t, func(t *testing.T, p page) {
		s := newSite(t, withApprovals)
		p.signIn(s.URL, "parent-token")
		ctx, giveUp := context.WithCancel(t.Context())
		s.waiting(ctx, "child-token", "fixture_repeat", args{"text": "first"})
		p.sees("#approvals", "first")
		go s.connect("child-token").Call(t.Context(), "fixture_repeat", args{"text": "other"})
		p.sees("#approvals", "other")
		p.until(`window.place = $("#approvals button", "Allow").getBoundingClientRect()`)
		giveUp()
		p.sees("#approvals", "It is no longer waiting")
		p.until(`await new Promise((done) => setTimeout(done, 5000, true))`) // longer than a last row lingers
		p.until(`!document.elementFromPoint(place.x + place.width / 2, place.y + place.height / 2).closest("button")`)
		p.inspect("approvals")
		servetest.Equal(t, len(s.state("parent-token").Approvals), 1)
	})
}

func TestTheCallOfAGatewayThatWasKilledCannotBeAllowed(t *testing.T) {
	p, address := newPage(t, 390), "127.0.0.1:"+servetest.FreePort(t)
	state := "GATEWAY_STATE_DIR=" + t.TempDir()
	s := newSite(t, withApprovals, state)
	p.signIn(s.URL, "parent-token")
	doomed := servetest.Launch(t, command(t, configured(t, withApprovals, state, "MCP_HTTP_ADDR="+address), "mcp-gateway"))
	doomed.Await("Serving")
	go servetest.Connect(t, "http://"+address, "child-token").Call(t.Context(), "fixture_repeat", nil)
	p.sees("#approvals button", "Allow")
	doomed.Kill()
	p.click("#approvals button", "Allow")
	p.sees("dialog", "It is no longer waiting")
}

func TestConnectingRevokingAndSigningIn(t *testing.T) {
	onBothScreens(t, func(t *testing.T, p page) {
		upstream := newPublicSite(t, withKeys)
		s := newSite(t, "servers: {up: {url: "+upstream.URL+"/mcp}}"+myKey)
		p.signIn(upstream.URL, "owner-token")
		p.signIn(s.URL, "my-token")

		for _, answer := range []url.Values{{"decision": {"deny"}}, {"token": {"guest-token"}}} {
			p.click("[id='Sign in-up']", "")
			p.sees("dialog a", "Continue at")
			link, err := evaluate[string](p, `$("dialog a").href`)
			servetest.Must(t, err)
			_, form := visit(t, link, nil)
			_, back := visit(t, form.String(), answer)
			lastPage, _ := visit(t, back.String(), nil)
			want := map[bool]string{true: "The gateway is signed in", false: "The gateway is not signed in"}[answer.Has("token")]
			servetest.Contains(t, lastPage, want)
			p.until(fmt.Sprintf(`$("dialog", %q) && !$("dialog a")`, want))
			p.inspect("signed-in")
			p.click("dialog button", "Close")
		}

		p.click("nav a", "Connect")
		p.until(`$("#entry", "••") && ($("#client").value = "cursor") && !$("#client").onchange()`)
		p.until(`navigator.clipboard.writeText = async (text) => window.copied = text`)
		p.click("#copy", "")
		p.until(`$("#copied", "Copied") && $("#entry-place", ".cursor/mcp.json") && !$("#entry", "my-token")`)
		p.inspect("connect")
		entry, err := evaluate[[]string](p, `((e) => [e.url, e.headers.Authorization])(JSON.parse(copied).mcpServers.gateway)`)
		servetest.Must(t, err)
		servetest.Contains(t, ask(t, entry[0], strings.TrimPrefix(entry[1], "Bearer "), listTools), "200")

		p.click("nav a", "Access")
		p.click("#keys button", "Revoke")
		p.sees("dialog", "last administrator")
		p.inspect("last-admin")

		p.run(chromedp.Navigate(s.URL + callbackPath + "?state=spent"))
		p.until(`$("h1", "not signed in") && $("main").offsetWidth <= innerWidth && visualViewport.scale === 1`)
		p.inspect("last-page")
		// The sign-in to the second gateway on this host has left the first one's alone.
		p.run(chromedp.Navigate(upstream.URL))
		p.sees("#summary", "signed in as owner")
	})
}
