//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/mcps/mcps/internal/testing/servetest"
)

var screenshots = flag.String("screenshots", "", "a folder for a picture of each screen of the dashboard")

// A page is a tab of Chromium.
type page struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // It is how chromedp names a tab.
}

// onBothScreens runs a test on a desktop and on a phone.
func onBothScreens(t *testing.T, test func(*testing.T, page)) {
	for name, width := range map[string]int64{"desktop": 1100, "phone": 390} {
		t.Run(name, func(t *testing.T) { test(t, newPage(t, width)) })
	}
}

func newPage(t *testing.T, width int64) page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(servetest.Program(t, "chromium")), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	p := page{t, ctx}
	p.run(chromedp.EmulateViewport(width, 760))
	return p
}

func (p page) run(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	servetest.Must(p.t, chromedp.Do(p.ctx, steps...))
}

func (p page) press(keys string) { p.run(chromedp.KeyEvent(keys)) }

// enter presses Enter as a keyboard does, in one event. chromedp's own would type the character even if the page takes the key.
func (p page) enter() {
	p.t.Helper()
	event := input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13}
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, event)
	servetest.Must(p.t, err)
}

// prelude gives a test's expressions $, for the first visible element that matches a selector and holds a text.
const prelude = `const $ = (selector, text = "") =>
	[...document.querySelectorAll(selector)].find((e) => e.checkVisibility() && e.innerText.includes(text));
	const fits = ({top, left, right}) => top >= 0 && top < innerHeight && left >= 0 && right <= innerWidth;
	const inView = (e) => fits(e.getBoundingClientRect());`

func evaluate[T any](p page, expression string) (T, error) {
	await := func(params *runtime.EvaluateParams) { params.AwaitPromise = new(true) }
	return chromedp.Run(p.ctx, chromedp.Evaluate[T]("(async () => {"+prelude+"return "+expression+"})()", await))
}

func (p page) until(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(30 * time.Millisecond) {
		holds, err := evaluate[bool](p, "Boolean("+condition+")") // which fails while a page loads
		if holds {
			return
		}
		if time.Now().After(deadline) {
			text, _ := evaluate[string](p, `document.body.innerText.replace(document.getElementById("tool-list")?.innerText, "")`)
			p.t.Fatalf("gave up waiting until %s (%v) on:\n%s", condition, err, text)
		}
	}
}

func (p page) sees(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("$(%q, %q)", selector, text))
}

func (p page) click(selector, text string) {
	p.t.Helper()
	p.clickTimes(selector, text, 1)
}

// clickTimes uses the real pointer, so that a covered element or a double click is what it would be for a person.
func (p page) clickTimes(selector, text string, times int64) {
	p.t.Helper()
	p.sees(selector, text)
	at, err := evaluate[[]float64](p, fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})($(%q, %q))`, selector, text))
	servetest.Must(p.t, err)
	for count := range times {
		for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
			event := input.DispatchMouseEventParams{Type: kind, X: at[0], Y: at[1], Button: "left", ClickCount: count + 1}
			_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event)
			servetest.Must(p.t, err)
		}
	}
}

// fill replaces the text of a field of the chosen tool.
func (p page) fill(name, text string) {
	p.t.Helper()
	selector := fmt.Sprintf("[name=%s]", name)
	p.click(selector, "")
	p.until(fmt.Sprintf("$(%q).select() ?? true", selector))
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	servetest.Must(p.t, err)
}

func (p page) signIn(url, token string) {
	p.t.Helper()
	p.run(chromedp.Navigate(url))
	p.until(`document.activeElement.id === "token"`)
	p.press(token + "\r")
	p.sees("#summary", "signed in as")
}

func (p page) choose(name string) {
	p.t.Helper()
	p.click("nav a", "Tools")
	p.click("#tool-"+name, "")
}

// inspect holds the screen, in light and dark, to the accessibility check and to the window's width.
func (p page) inspect(name string) {
	p.t.Helper()
	if loaded, _ := evaluate[bool](p, "Boolean(window.axe)"); !loaded {
		p.run(chromedp.Evaluate[chromedp.Void](servetest.Read(p.t, servetest.NodeModule(p.t, "oauth", "axe-core/axe.min.js"))))
	}
	for _, scheme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		servetest.Must(p.t, err)
		faults, err := evaluate[[]string](p, `(await axe.run({preload: false, resultTypes: ["violations"]})).violations
			.filter(({impact}) => impact === "serious" || impact === "critical").map(({id, nodes}) => id + ": " + nodes[0].html)`)
		servetest.Must(p.t, err)
		if len(faults) > 0 {
			p.t.Errorf("%s, %s: %q", name, scheme, faults)
		}
		if *screenshots != "" {
			picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
			servetest.Must(p.t, err)
			file := fmt.Sprintf("%s-%s-%s.png", filepath.Base(p.t.Name()), name, scheme)
			servetest.Must(p.t, os.WriteFile(filepath.Join(*screenshots, file), picture, 0o644))
		}
	}
	p.until("document.documentElement.scrollWidth <= innerWidth")
}
