// Package browser is Chromium as a model uses it: pages as outlines with refs,
// and actions that always come back with what happened.
package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
)

// Options are what a Browser needs.
type Options struct {
	// Remote is the debugging address of a browser that the user runs. With it, none is started.
	Remote *url.URL
	// Unguarded says that Guard allows every address.
	Unguarded bool
	Program   string   // found among the usual ones if empty
	Args      []string // further flags
	Profile   string   // the folder for cookies and logins; a temporary one if empty
	// SpareProfile allows a temporary profile while another server has Profile.
	SpareProfile bool
	Downloads    string
	// Console follows every page's console from its start, which a page can notice.
	Console bool
	// Uploads says whether browser_upload is on offer.
	Uploads bool
	// Display waits for the X display to show the browser on. It is nil for a headless one.
	Display      func(context.Context) error
	Guard        Guard
	Environ      settings.Environ
	Runner       *proc.Runner
	ReadyTimeout time.Duration
	Timeout      time.Duration // of one call
}

// A Browser starts Chromium on the first navigation, and again after a crash. Calls take turns.
type Browser struct {
	options Options
	turn    chan struct{}
	chrome  *chrome // nil until it is started
}

// New returns a Browser without starting anything.
func New(o Options) *Browser { return &Browser{options: o, turn: make(chan struct{}, 1)} }

// Close ends Chromium in good order, so that it saves its cookies. Of the user's own browser it closes only our tabs.
func (b *Browser) Close() {
	select {
	case b.turn <- struct{}{}:
		b.stop()
	case <-time.After(proc.Grace):
	}
}

func (b *Browser) stop() {
	if b.chrome != nil {
		b.chrome.stop()
		b.chrome = nil
	}
}

// use gives work the browser to itself, for the timeout and any extra time.
func (b *Browser) use(ctx context.Context, start bool, extra time.Duration, work func(context.Context, *chrome) error) error {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := b.prepare(ctx, start); err != nil {
		return err
	}
	late := fmt.Errorf("the page did not respond within CUA_BROWSER_TIMEOUT (%s); try browser_snapshot, or leave it with browser_navigate",
		b.options.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, b.options.Timeout+extra, late)
	defer cancel()
	err := work(ctx, b.chrome)
	b.chrome.update(func() {
		if t := b.chrome.current; t != nil && (err == nil || errors.Is(err, late)) {
			t.frozen = err != nil
		}
	})
	if errors.Is(err, devtools.ErrClosed) {
		b.stop()
		return fmt.Errorf("%w; browser_navigate starts it again", devtools.ErrClosed)
	}
	return err
}

func (b *Browser) prepare(ctx context.Context, start bool) (err error) {
	lost := b.chrome != nil && !b.chrome.alive(ctx)
	if lost {
		b.stop()
	}
	switch {
	case b.chrome != nil:
		return nil
	case lost && !start:
		return fmt.Errorf("%w; browser_navigate starts it again", devtools.ErrClosed)
	case !start:
		return errNoPage
	}
	if b.options.Remote != nil {
		b.chrome, err = attach(ctx, b.options)
		return err
	}
	b.chrome, err = launch(ctx, b.options)
	if err == nil && lost {
		b.chrome.update(func() { b.chrome.note("The browser had crashed or been closed, and was started again.") })
	}
	return err
}

// Version starts Chromium, for doctor.
func (b *Browser) Version(ctx context.Context) (version string, err error) {
	err = b.use(ctx, true, 0, func(_ context.Context, c *chrome) error {
		version = c.version
		return nil
	})
	return version, err
}
