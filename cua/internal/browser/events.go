package browser

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/mcps/mcps/cua/internal/devtools"
)

const (
	maxTabs     = 30
	maxRequests = 2000 // followed at once in a tab
)

// autoAttach holds each new target until we listen to it, so that no event is missed.
func autoAttach() target.SetAutoAttachParams {
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
}

// onTab handles an event of a tab, or of one of its frames, under the lock.
func onTab[E any](c *chrome, event cdp.Event[E], handle func(*tab, E)) {
	devtools.On(c.root.Conn, event, func(s devtools.Session, e E) {
		c.update(func() {
			if t := c.owners[s.ID]; t != nil {
				handle(t, e)
			}
		})
	})
}

func (c *chrome) listen() {
	attached := c.attached
	if c.Remote != nil {
		attached = c.attachedAsGuest
	}
	devtools.On(c.root.Conn, target.AttachedToTarget, attached)
	devtools.On(c.root.Conn, target.DetachedFromTarget, c.detached)
	devtools.On(c.root.Conn, inspector.TargetCrashed, func(s devtools.Session, _ inspector.EventTargetCrashed) {
		c.update(func() {
			if t := c.owners[s.ID]; t != nil && t.session == s {
				t.crashed = true
				t.dialog = nil
			}
		})
	})
	onTab(c, page.JavascriptDialogOpening, func(t *tab, e page.EventJavascriptDialogOpening) { t.dialog = &e })
	onTab(c, page.JavascriptDialogClosed, func(t *tab, _ page.EventJavascriptDialogClosed) { t.dialog = nil })
	onTab(c, page.WindowOpen, func(_ *tab, e page.EventWindowOpen) {
		if e.UserGesture { // any other is blocked as a popup
			c.opening = e.URL
		}
	})
	onTab(c, input.DragIntercepted, func(t *tab, e input.EventDragIntercepted) { t.drag = e.Data })
	c.listenToChoosers()
	c.listenToConsole()
	c.listenToLoading()
	c.listenToRequests()
	c.listenToDownloads()
}

func (c *chrome) attached(parent devtools.Session, e target.EventAttachedToTarget) {
	s := devtools.Session{Conn: parent.Conn, ID: e.SessionID}
	info := e.TargetInfo
	defer devtools.Send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	switch {
	case info.Type == "iframe":
		c.update(func() {
			c.owners[s.ID] = c.owners[parent.ID]
			c.remote[cdp.FrameID(info.TargetID)] = s
		})
	case info.Type != "page" || info.Subtype != "":
		return
	case locked(c, func() int { return len(c.tabs) }) >= maxTabs:
		devtools.Send(c.root, target.CloseTarget, target.CloseTargetParams{TargetID: info.TargetID})
		c.update(func() { c.note("A new tab was refused, since %d are open; close some with browser_tabs.", maxTabs) })
		return
	default:
		c.update(func() { c.addTab(s, info) })
	}
	devtools.Send(s, page.Enable, page.EnableParams{EnableFileChooserOpenedEvent: new(true)})
	var buffer int64
	if c.Console {
		buffer = keptBodies
		devtools.Send(s, runtime.Enable, cdp.Empty{})
		devtools.Send(s, log.Enable, cdp.Empty{})
	}
	devtools.Send(s, network.Enable, network.EnableParams{MaxTotalBufferSize: &buffer})
	devtools.Send(s, target.SetAutoAttach, autoAttach())
}

func (c *chrome) addTab(s devtools.Session, info *target.Info) {
	c.lastTab++
	t := &tab{
		session:  s,
		id:       cdp.FrameID(info.TargetID),
		number:   c.lastTab,
		loading:  map[cdp.FrameID]bool{},
		requests: map[network.RequestID]request{},
	}
	c.tabs = append(c.tabs, t)
	c.owners[s.ID] = t
	switch {
	case c.current == nil:
		c.current = t
	case c.opening != "" || cdp.FrameID(info.OpenerID) == c.current.id:
		c.note("Tab %d opened and is now the current one; browser_tabs goes back to tab %d.", t.number, c.current.number)
		if isWeb(c.opening) {
			t.awaited = c.opening
		}
		c.current = t
		c.opening = ""
	}
}

func (c *chrome) detached(_ devtools.Session, e target.EventDetachedFromTarget) {
	c.update(func() {
		t := c.owners[e.SessionID]
		delete(c.owners, e.SessionID)
		maps.DeleteFunc(c.remote, func(_ cdp.FrameID, s devtools.Session) bool { return s.ID == e.SessionID })
		if t == nil || t.session.ID != e.SessionID {
			return
		}
		t.closed = true
		c.tabs = slices.DeleteFunc(c.tabs, func(other *tab) bool { return other == t })
		if c.current == t {
			c.note("Tab %d closed.", t.number)
			c.current = nil
			if len(c.tabs) > 0 {
				c.current = c.tabs[len(c.tabs)-1]
			}
		}
	})
}

func (c *chrome) listenToLoading() {
	onTab(c, page.FrameRequestedNavigation, func(_ *tab, e page.EventFrameRequestedNavigation) {
		if e.Disposition == page.ClientNavigationDispositionNewTab {
			c.opening = e.URL
		}
	})
	onTab(c, page.FrameStartedNavigating, func(t *tab, e page.EventFrameStartedNavigating) {
		if e.FrameID == t.id && !strings.Contains(strings.ToLower(string(e.NavigationType)), "samedocument") {
			t.awaited = e.URL
		}
	})
	onTab(c, page.FrameStartedLoading, func(t *tab, e page.EventFrameStartedLoading) { t.loading[e.FrameID] = true })
	onTab(c, page.FrameDetached, func(t *tab, e page.EventFrameDetached) {
		if e.Reason != page.FrameDetachedReasonSwap {
			delete(t.loading, e.FrameID)
		}
	})
	onTab(c, page.FrameStoppedLoading, func(t *tab, e page.EventFrameStoppedLoading) {
		delete(t.loading, e.FrameID)
		if e.FrameID == t.id {
			t.awaited = ""
			clear(t.loading)
		}
	})
	onTab(c, page.FrameNavigated, func(t *tab, e page.EventFrameNavigated) {
		if e.Frame.ID != t.id {
			return
		}
		t.awaited = ""
		t.crashed = false
		clear(t.requests)
		t.console = console{}
	})
}

func (c *chrome) listenToRequests() {
	onTab(c, network.RequestWillBeSent, func(t *tab, e network.EventRequestWillBeSent) {
		top := e.Type == network.ResourceTypeDocument && e.FrameID == t.id
		if top {
			t.status = 0
			t.netError = ""
		}
		if c.Console && isWeb(e.Request.URL) {
			t.addExchange(cmp.Or(c.remote[e.FrameID], t.session), e)
		}
		if top || len(t.requests) < maxRequests && isWeb(e.Request.URL) {
			t.requests[e.RequestID] = request{e.Request.Method, e.Request.URL, e.Type, top, time.Now()}
			t.lastRequest = time.Now()
		}
	})
	onTab(c, network.ResponseReceived, func(t *tab, e network.EventResponseReceived) {
		if e.Type == network.ResourceTypeDocument && e.FrameID == t.id {
			t.status = e.Response.Status
			t.challenge = header(e.Response.Headers, "WWW-Authenticate")
		}
		c.checkAnswer(t, e.Response)
		t.onExchange(e.RequestID, func(exchange *Exchange) { exchange.Response = e.Response })
		if e.Response.Status >= 400 {
			t.console.addRequest(t.requests[e.RequestID], fmt.Sprintf("HTTP %d", e.Response.Status))
		}
	})
	onTab(c, network.LoadingFinished, func(t *tab, e network.EventLoadingFinished) { delete(t.requests, e.RequestID) })
	onTab(c, network.LoadingFailed, func(t *tab, e network.EventLoadingFailed) {
		r := t.requests[e.RequestID]
		delete(t.requests, e.RequestID)
		t.onExchange(e.RequestID, func(exchange *Exchange) { exchange.Failure = e.ErrorText })
		cause := c.failure(r.url)
		if cause != nil && !e.Canceled {
			t.console.addRequest(r, cause.Error())
		} else if !e.Canceled {
			t.console.addRequest(r, e.ErrorText)
		}
		switch {
		case r.top && e.Canceled: // a download, an empty reply, or a page that would not be left
			t.awaited = ""
		case r.top:
			t.netError = e.ErrorText
		case cause != nil && !e.Canceled:
			c.note("A part of the page did not load: %v.", cause)
		}
	})
}

func header(headers network.Headers, name string) string {
	for key, value := range headers {
		if strings.EqualFold(key, name) {
			return fmt.Sprint(value)
		}
	}
	return ""
}
