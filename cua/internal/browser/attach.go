package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/system/background"
)

// This file is for being a guest in the user's own browser.

// claimTime is how long a tab without an opener is held for one of ours to say that it asked for it.
const claimTime = 300 * time.Millisecond

// attach connects to the user's browser. It opens no tab.
func attach(ctx context.Context, o Options) (_ *chrome, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, o.ReadyTimeout, errors.New("it did not answer within CUA_READY_TIMEOUT"))
	defer cancel()
	c := newChrome(o)
	defer func() {
		if err != nil {
			c.stop()
			err = fmt.Errorf("the browser at CUA_CDP_URL cannot be reached: %w. "+
				"Start Chrome with --remote-debugging-port=9222 and a --user-data-dir", err)
		}
	}()
	conn, err := devtools.Dial(ctx, o.Remote)
	if err != nil {
		return nil, err
	}
	c.root = devtools.Session{Conn: conn}
	c.blank += "#" + rand.Text()
	c.unclaimed = map[cdp.FrameID]bool{}
	c.gate = newGate(o.Guard, o.Remote)
	c.failure = c.gate.failure
	c.listen()
	c.listenToGate()
	background.Go(func() { conn.Serve() })
	c.cleanups = append(c.cleanups, conn.Close, c.leave)
	version, err := devtools.Call(ctx, c.root, cdpbrowser.GetVersion, cdp.Empty{})
	if err != nil {
		return nil, err
	}
	c.version = version.Product
	devtools.Send(c.root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDefault, EventsEnabled: new(true),
	})
	// The first request of a tab that a click with ctrl opens can only be held for the whole browser.
	pages := fetch.EnableParams{Patterns: []*fetch.RequestPattern{{ResourceType: network.ResourceTypeDocument}}}
	if err := devtools.Do(ctx, c.root, fetch.Enable, pages); err != nil {
		return nil, err
	}
	// Only so can a tab that one of ours opens be held until it is guarded.
	return c, devtools.Do(ctx, c.root, target.SetAutoAttach, autoAttach())
}

// attachedAsGuest takes up a target that is ours, and lets go of the user's own without having asked it anything.
func (c *chrome) attachedAsGuest(parent devtools.Session, e target.EventAttachedToTarget) {
	s := devtools.Session{Conn: parent.Conn, ID: e.SessionID}
	info := e.TargetInfo
	decide := func(ours bool) {
		if ours {
			c.guard(s, info)
			c.attached(parent, e)
			return
		}
		devtools.Send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		devtools.Send(c.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: s.ID})
	}
	openedByOurs := locked(c, func() bool {
		return slices.ContainsFunc(c.tabs, func(t *tab) bool { return t.id == cdp.FrameID(info.OpenerID) })
	})
	switch {
	case parent.ID != "" || info.URL == c.blank || openedByOurs:
		decide(true)
	case info.Type == "service_worker" || info.Type == "shared_worker": // these belong to a site, not to a tab
		decide(e.WaitingForDebugger && c.gate.hasPassed(info.URL))
	case info.Type == "page" && info.OpenerID == "" && e.WaitingForDebugger && (info.URL == "" || isWeb(info.URL)):
		// A click with ctrl or the middle button leaves no opener.
		id := cdp.FrameID(info.TargetID)
		c.update(func() { c.unclaimed[id] = true })
		background.Go(func() {
			defer c.update(func() { delete(c.unclaimed, id) })
			asked := func() bool { return c.opening != "" && (info.URL == "" || info.URL == c.opening) }
			decide(c.await(context.Background(), claimTime, asked) == nil)
		})
	default:
		decide(false)
	}
}

// owns reports whether a frame is one of our tabs, once that has been decided.
func (c *chrome) owns(ctx context.Context, id cdp.FrameID) bool {
	if c.await(ctx, c.Timeout, func() bool { return !c.unclaimed[id] }) != nil {
		return true // in doubt it is guarded
	}
	return locked(c, func() bool { return c.hasFrame(id) })
}

// leave closes our tabs, which would stay behind without their guard.
func (c *chrome) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), exitTime)
	defer cancel()
	ours := locked(c, func() []*tab { return slices.Clone(c.tabs) })
	all, err := devtools.Call(ctx, c.root, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return
	}
	pages := slices.DeleteFunc(all.TargetInfos, func(info *target.Info) bool { return info.Type != "page" || info.Subtype != "" })
	// A browser ends with its last tab.
	if len(ours) > 0 && len(pages) <= len(ours) {
		if devtools.Do(ctx, c.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"}) != nil {
			return
		}
	}
	for _, t := range ours {
		_ = devtools.Do(ctx, c.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.id)}) // it may have closed itself
	}
}
