package browser

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/cua/internal/proxy"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/system/background"
)

// A Guard decides where requests may go, as httpclient.Guard does.
type Guard interface {
	proxy.Guard
	CheckAddr(netip.Addr) error
}

//go:embed sockets.js
var socketsScript string

// socketQuestion starts the path by which that script asks about a host.
const socketQuestion = "/.cua-may-connect/"

// maxPassed is how many hosts a gate remembers having let by.
const maxPassed = 500

// A gate is the address guard in the user's own browser, which cannot be given our proxy. Each request is held until it is checked.
type gate struct {
	guard    Guard
	debugger *url.URL
	refusals *httpclient.Cache[error] // by host and port

	mu     sync.Mutex
	passed []string // hosts, the latest last
}

func newGate(guard Guard, debugger *url.URL) *gate {
	return &gate{guard: guard, debugger: debugger, refusals: httpclient.NewCache[error](256, time.Minute)}
}

func (g *gate) check(ctx context.Context, address string) error {
	u, err := url.Parse(address)
	if err != nil {
		// Browsers send a bare % in a path, and only the host counts here.
		u, err = url.Parse(strings.ReplaceAll(address, "%", "%25"))
	}
	if err != nil {
		return err
	}
	err = g.guard.CheckHost(ctx, u.Hostname())
	if err == nil && g.isDebugger(ctx, u) {
		err = errors.New("that is the browser's own debugging port, which lists and closes the user's tabs")
	}
	g.refusals.Put(u.Host, err)
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil && !slices.Contains(g.passed, u.Hostname()) {
		g.passed = append(g.passed[max(0, len(g.passed)+1-maxPassed):], u.Hostname())
	}
	return err
}

func (g *gate) isDebugger(ctx context.Context, u *url.URL) bool {
	if u.Port() != g.debugger.Port() {
		return false
	}
	return u.Hostname() == g.debugger.Hostname() || u.Port() != "" && httpclient.Guard{}.CheckHost(ctx, u.Hostname()) != nil
}

func (g *gate) failure(address string) (failure error) {
	if u, err := url.Parse(address); err == nil {
		failure, _ = g.refusals.Get(u.Host)
	}
	return failure
}

func (g *gate) hasPassed(address string) bool {
	u, err := url.Parse(strings.TrimPrefix(address, "blob:"))
	g.mu.Lock()
	defer g.mu.Unlock()
	return err == nil && slices.Contains(g.passed, u.Hostname())
}

// checkAnswer refuses an answer from a private address. The browser looks a name up for itself, and may be told otherwise than we were.
func (g *gate) checkAnswer(answer *network.Response) error {
	u, err := url.Parse(answer.URL)
	if err != nil {
		return nil //nolint:nilerr // its request was checked
	}
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	from, err := netip.ParseAddr(strings.Trim(answer.RemoteIPAddress, "[]"))
	if err != nil || port != strconv.FormatInt(answer.RemotePort, 10) {
		return nil //nolint:nilerr // it came from a cache, or through the user's proxy
	}
	if err := g.guard.CheckAddr(from); err != nil {
		return fmt.Errorf("%s answered from elsewhere than its name had said: %w", u.Hostname(), err)
	}
	return nil
}

// guard puts a target that has not run yet behind the gate.
func (c *chrome) guard(s devtools.Session, info *target.Info) {
	devtools.Send(s, fetch.Enable, fetch.EnableParams{})
	devtools.Send(s, network.Enable, network.EnableParams{})
	// One that the site installed earlier would make the tab's requests itself.
	devtools.Send(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	if info.Type == "page" { // it may lie under the user's other windows
		devtools.Send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	switch {
	case c.Unguarded:
	case info.Type == "page" || info.Type == "iframe":
		devtools.Send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
			Source: socketsScript + "()", RunImmediately: new(true),
		})
	default:
		devtools.Send(s, target.SetAutoAttach, autoAttach()) // a worker can start workers
		devtools.Send(s, runtime.Evaluate, runtime.EvaluateParams{Expression: fmt.Sprintf("%s(%+q)", socketsScript, info.URL)})
	}
}

func (c *chrome) listenToGate() {
	devtools.On(c.root.Conn, fetch.RequestPaused, func(s devtools.Session, e fetch.EventRequestPaused) {
		background.Go(func() { c.judge(s, e) })
	})
}

// judge lets a held request go on, or fails it.
func (c *chrome) judge(s devtools.Session, e fetch.EventRequestPaused) {
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout/2)
	defer cancel()
	address := e.Request.URL
	_, socketHost, isQuestion := strings.Cut(address, socketQuestion)
	if isQuestion {
		address = "http://" + socketHost
	}
	ours := s != c.root || c.owns(ctx, e.FrameID)
	var refusal error
	if ours && isWeb(address) {
		refusal = c.gate.check(ctx, address)
	}
	switch {
	case refusal != nil:
		if isQuestion {
			c.update(func() { c.note("A WebSocket was refused: %v.", refusal) })
		}
		devtools.Send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAccessDenied})
	case ours && isQuestion:
		devtools.Send(s, fetch.FulfillRequest, fetch.FulfillRequestParams{RequestID: e.RequestID, ResponseCode: http.StatusNoContent})
	default:
		devtools.Send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	}
}

// checkAnswer closes a tab that has had an answer which the gate refuses. It needs the lock.
func (c *chrome) checkAnswer(t *tab, answer *network.Response) {
	if c.gate == nil {
		return
	}
	if err := c.gate.checkAnswer(answer); err != nil {
		c.note("%v.", err)
		t.crashed = true // nothing more is read of it
		devtools.Send(c.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.id)})
	}
}
