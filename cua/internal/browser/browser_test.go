package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const home = "http://public.test/"

// A smallWorld is an internet of one site, which is the test's server. For loopback it gives the real guard's verdict.
type smallWorld struct {
	httpclient.Guard
	site string
}

func (w smallWorld) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if address == "public.test:80" {
		return new(net.Dialer).DialContext(ctx, network, w.site)
	}
	if err := w.CheckURL(&url.URL{Scheme: "http", Host: address}); err != nil {
		return nil, err
	}
	return nil, errors.New("no such host")
}

func start(t *testing.T, site http.HandlerFunc) *Browser {
	t.Helper()
	server := httptest.NewServer(site)
	runner := new(proc.Runner)
	b := New(Options{
		Program: servetest.Program(t, "chromium"), Downloads: t.TempDir(), Environ: servetest.Environ(t), Runner: runner,
		Guard: smallWorld{site: server.Listener.Addr().String()}, ReadyTimeout: time.Minute, Timeout: time.Minute,
	})
	t.Cleanup(func() {
		b.Close()
		servetest.Must(t, runner.Close())
		server.CloseClientConnections()
		server.Close()
	})
	return b
}

// told is everything that a call told the model.
func told(p Page, err error) string { return fmt.Sprint(err, p.Notes, p.Text) }

func TestTheGuardSeesEveryRequest(t *testing.T) {
	t.Parallel()
	var reached atomic.Int64
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer private.Close()
	b := start(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/redirect" {
			http.Redirect(w, r, private.URL, http.StatusFound)
			return
		}
		fmt.Fprintf(
			w,
			`<!doctype html><a href="%[1]s">Here</a> <a href="%[1]s" target=_blank>There</a><img src="%[1]s"><iframe src="%[1]s"></iframe><script>
Promise.allSettled([fetch("%[1]s"), new Promise(done => new WebSocket("%[2]s").onclose = done)])
			.then(() => document.body.append("All tried"))</script>`,
			private.URL,
			strings.Replace(private.URL, "http", "ws", 1),
		)
	})
	ctx, refused := t.Context(), "127.0.0.1 is a private or local address"
	servetest.Contains(t, told(b.Navigate(ctx, home+"redirect")), "did not load: "+refused)
	servetest.Contains(t, told(b.Navigate(ctx, "https://absent.test")), "did not load: no such host")
	for ref := range Ref(2) {
		_, err := b.Navigate(ctx, home)
		servetest.Must(t, err)
		_, err = b.Wait(ctx, "All tried", false, time.Minute)
		servetest.Must(t, err)
		servetest.Contains(t, told(b.Click(ctx, Place{Ref: ref + 1}, Click{})), "did not load: "+refused)
	}
	_, err := b.Navigate(ctx, home)
	servetest.Must(t, err)
	_, _, err = b.Evaluate(ctx, fmt.Sprintf("await fetch(%q, {mode: 'no-cors'})", private.URL), 100)
	servetest.Contains(t, fmt.Sprint(err), "Failed to fetch")
	servetest.Equal(t, reached.Load(), 0)
}

func TestNoTroubleHangsACall(t *testing.T) {
	t.Parallel()
	answer := make(chan struct{})
	b := start(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/slow":
			select {
			case <-answer:
				fmt.Fprint(w, "At last")
			case <-r.Context().Done():
			}
		case "/endless":
			fmt.Fprint(w, "<!doctype html>So far<img src=/never>")
		case "/never":
			<-r.Context().Done()
		case "/nag":
			fmt.Fprint(w, "<!doctype html><script>for (;;) alert('Again')</script>")
		default:
			fmt.Fprint(w, `<!doctype html><button onclick="for (;;);">Freeze</button>`)
		}
	})
	ctx := t.Context()
	recovers := func() { t.Helper(); servetest.Contains(t, told(b.Navigate(ctx, home)), "<nil>", "Freeze") }
	hurried := func(call func() (Page, error)) string {
		b.options.Timeout, b.chrome.Timeout = 2*time.Second, 2*time.Second
		defer func() { b.options.Timeout, b.chrome.Timeout = time.Minute, time.Minute }()
		return told(call())
	}
	recovers()
	servetest.Contains(t, hurried(func() (Page, error) { return b.Navigate(ctx, home+"slow") }), "has not answered yet")
	servetest.Contains(t, told(b.Read(ctx, View{Detail: Compact})), "has not answered yet")
	close(answer)
	servetest.Contains(t, told(b.Wait(ctx, "", false, time.Minute)), "At last")
	servetest.Contains(t, told(b.Navigate(ctx, home+"endless")), "still loading", "So far")

	servetest.Contains(t, told(b.Navigate(ctx, home+"nag")), `alert "Again"`)
	recovers()
	servetest.Contains(t, hurried(func() (Page, error) { return b.Click(ctx, Place{Ref: 1}, Click{}) }), "did not respond")
	recovers()

	devtools.Send(locked(b.chrome, func() *tab { return b.chrome.current }).session, page.Crash, cdp.Empty{})
	servetest.Contains(t, told(b.Wait(ctx, "never", false, time.Minute)), "the tab has crashed")
	recovers()

	devtools.Send(b.chrome.root, cdpbrowser.Crash, cdp.Empty{})
	<-b.chrome.root.Conn.Closed()
	servetest.Contains(t, told(b.Read(ctx, View{Detail: Compact})), "browser_navigate starts it again")
	recovers()
}

func TestAddressesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"site.test/a?b=c:d": "https://site.test/a?b=c:d", "localhost:3000/x": "http://localhost:3000/x",
		"HTTP://site.test": "http://site.test", "site.test:8443": "https://site.test:8443", "about:blank": "about:blank",
	} {
		u, err := parseURL(text)
		servetest.Must(t, err)
		servetest.Equal(t, u.String(), want)
	}
}

func TestRefsReadBack(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		want := Ref(rapid.IntMin(1).Draw(t, "ref"))
		if got, err := ParseRef(want.String()); err != nil || got != want {
			t.Fatalf("%s read as %s, %v", want, got, err)
		}
	})
}

func TestEveryNewLineIsAmongTheChanges(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}))
		was, is := texts.Draw(t, "was"), texts.Draw(t, "is")
		marks := added(was, is)
		for i, text := range is {
			if !marks[i] && !slices.Contains(was, text) {
				t.Fatalf("line %d is new, and is not marked", i)
			}
		}
		if len(was) <= len(is) && slices.Contains(marks, true) == slices.Equal(was, is) {
			t.Fatalf("the marks are %v", marks)
		}
	})
}

func FuzzParseURL(f *testing.F) {
	f.Add("site.test:80/a?b#c")
	f.Add("//")
	f.Fuzz(func(t *testing.T, text string) {
		if u, err := parseURL(text); err == nil && (httpclient.Guard{}).CheckURL(u) == nil && !isWeb(u.String()) {
			t.Fatalf("%q would be opened as %q", text, u)
		}
	})
}
