package main

import (
	"context"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcps/mcps/internal/testing/servetest"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the dashboard; light.png is the README's")

// A page is the dashboard in Chromium, signed in.
type page struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // It is how chromedp names a tab.
}

func open(t *testing.T, url, token string) page {
	t.Helper()
	options := append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(servetest.Program(t, "chromium")),
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	p := page{t, ctx}
	p.run(chromedp.EmulateViewport(1100, 800), chromedp.Navigate(strings.Replace(url, "://", "://anyone:"+token+"@", 1)))
	return p
}

func (p page) run(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	servetest.Must(p.t, chromedp.Do(p.ctx, steps...))
}

// pocket makes the browser a phone in the dark.
func (p page) pocket() {
	p.run(chromedp.EmulateViewport(360, 700))
	_, err := chromedp.Call(
		p.ctx,
		emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}},
	)
	servetest.Must(p.t, err)
}

func (p page) until(condition string) {
	p.t.Helper()
	servetest.Eventually(p.t, condition, func() bool {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		servetest.Must(p.t, err)
		return holds
	})
}

// choose finds a tool and moves to its first field, all by keyboard.
func (p page) choose(words string) {
	p.run(chromedp.Evaluate[chromedp.Void](`document.activeElement.blur()`), chromedp.KeyEvent("/"),
		// chromedp types the slash even though the page has taken the key.
		chromedp.Evaluate[chromedp.Void](`search.value = ""`), chromedp.KeyEvent(words+kb.Tab+kb.Enter+kb.Tab))
}

func (p page) photograph(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		servetest.Must(p.t, err)
		servetest.Must(p.t, os.WriteFile(filepath.Join(*screenshots, name), picture, 0o644))
	}
}

func TestTheDashboardInChromium(t *testing.T) {
	l := servetest.Listen(t, server(), configured(t, "servers: {fixture: , missing: }\nkeys: {me: {token: my-token}}")...)
	p := open(t, l.URL, "my-token")
	p.until(`summary.textContent === "1 of 2 servers running · 16 tools · signed in as me"`)
	p.until(`servers.innerText.includes("mcp-missing is neither")`)

	p.choose("repeat")
	p.run(chromedp.KeyEvent("<img src=x>" + kb.Tab + "2" + kb.Enter))
	p.until(`result.innerText === "<img src=x><img src=x>" && !result.querySelector("img")`)
	p.until(`calls.innerText.includes("fixture_repeat\tme")`)
	p.choose("image")
	p.run(chromedp.KeyEvent(kb.Tab + kb.Enter))
	p.until(`result.querySelector("img")?.naturalWidth === 1`)
	p.until(`entry.textContent.includes("--transport http gateway ` + l.URL + `/mcp")`)

	p.pocket()
	p.until(`document.documentElement.scrollWidth <= 360`)
	p.until(`getComputedStyle(document.body).backgroundColor === "rgb(15, 19, 24)"`)
}

func TestTheDashboardOfTheExample(t *testing.T) {
	p := open(t, servetest.Listen(t, server(), append(example(t), "MCP_HTTP_TOKEN=my-token")...).URL, "my-token")
	p.until(`summary.textContent.startsWith("4 of 4")`)
	p.choose("filesystem_read numbers")
	p.run(chromedp.KeyEvent("notes.txt" + kb.Tab + kb.Enter))
	p.until(`result.innerText.includes("1| hello") && calls.innerText.includes("filesystem_read")`)
	p.run(chromedp.Evaluate[chromedp.Void](`search.value = ""; search.oninput()`))
	p.photograph("light.png")
	p.pocket()
	p.photograph("phone.png")
}

func TestTheDashboardKeepsToTheKey(t *testing.T) {
	l := servetest.Listen(t, server(), configured(t, withKeys)...)
	servetest.Connect(t, l.URL, "owner-token").OK("vault_repeat", nil)
	ask := func(url, token, body string) string {
		request, err := http.NewRequestWithContext(
			t.Context(),
			map[bool]string{true: "GET", false: "POST"}[body == ""],
			url,
			strings.NewReader(body),
		)
		servetest.Must(t, err)
		request.Header = http.Header{"X-Api-Key": {token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		servetest.Must(t, err)
		defer response.Body.Close()
		content, err := io.ReadAll(response.Body)
		servetest.Must(t, err)
		return response.Status + response.Header.Get("WWW-Authenticate") + string(content)
	}
	servetest.Contains(t, ask(l.URL, "", ""), "401", "Basic")
	servetest.Contains(t, ask(l.URL+"/api/state", "owner-token", ""), `"tool":"vault_repeat"`)
	servetest.Lacks(t, ask(l.URL+"/api/state", "guest-token", ""), "vault")
	servetest.Contains(t, ask(l.URL+"/api/call", "guest-token", `{"name":"vault_repeat"}`), "404")
	servetest.Contains(t, ask(l.URL+"/api/call", "reader-token", `{"name":"open_grow"}`), "404")
	off := servetest.Listen(t, server(), configured(t, withKeys+"dashboard: off")...)
	servetest.Contains(t, ask(off.URL, "owner-token", ""), "404")
}
