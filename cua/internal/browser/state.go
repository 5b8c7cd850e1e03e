package browser

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// maxNotes bounds the notes in one result.
const maxNotes = 8

var (
	errNoPage      = errors.New("no page is open; call browser_navigate first")
	errInterrupted = errors.New("the page was interrupted")
	errWaitTimeout = errors.New("it took too long")
)

// A chrome is one run of Chromium, and what its events have told us.
type chrome struct {
	Options
	root     devtools.Session
	gate     *gate                      // only in the user's own browser
	failure  func(address string) error // why a request has just failed, if that was on our side
	blank    string                     // the address of a new tab, by which ours are told from the user's
	version  string
	cleanups []func()

	mu           sync.Mutex
	changed      chan struct{} // closed and replaced on every update
	tabs         []*tab
	current      *tab
	lastTab      int
	owners       map[target.SessionID]*tab        // of tabs and of their frames
	remote       map[cdp.FrameID]devtools.Session // the frames that have a process of their own
	opening      string                           // the URL of a tab that is about to appear
	unclaimed    map[cdp.FrameID]bool             // new tabs that may be ours or the user's
	downloads    map[string]string                // the names of those under way, by id
	notes        note.List
	droppedNotes int // the older ones that maxNotes pushed out
}

// A tab's fields are guarded by chrome.mu, but for those that only calls use.
type tab struct {
	session devtools.Session
	id      cdp.FrameID // of its target and of its top frame alike
	number  int

	dialog          *page.EventJavascriptDialogOpening
	crashed, closed bool
	frozen          bool   // the last call timed out
	awaited         string // a URL that has not answered yet; until it does, the page answers no call
	loading         map[cdp.FrameID]bool
	status          int64
	netError        string // why the latest request for a page failed
	requests        map[network.RequestID]request

	challenge    string // the WWW-Authenticate header of the page
	lastRequest  time.Time
	console      console
	traffic      []Exchange // only with Options.Console
	lastExchange int
	drag         *input.DragData // what the page has begun to drag
	chooser      *chooser        // the latest request for files

	refs    map[Ref]*frame // of the latest snapshot
	frames  []*frame       // likewise
	nextRef int
	known   map[Ref]string // the texts of fields, without white space, that the model has read or typed whole
	visited bool           // it has been given an address
	seen    snapshot       // what the next action's outcome is compared with
}

type request struct {
	method  string
	url     string
	kind    network.ResourceType
	top     bool
	started time.Time
}

func newChrome(o Options) *chrome {
	return &chrome{
		Options: o, blank: "about:blank", changed: make(chan struct{}),
		owners: map[target.SessionID]*tab{}, remote: map[cdp.FrameID]devtools.Session{}, downloads: map[string]string{},
	}
}

func (c *chrome) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	close(c.changed)
	c.changed = make(chan struct{})
}

// locked reads the state under its lock.
func locked[T any](c *chrome, read func() T) T {
	c.mu.Lock()
	defer c.mu.Unlock()
	return read()
}

// await waits until the state satisfies holds. It fails with errWaitTimeout when the timeout runs out.
func (c *chrome) await(ctx context.Context, timeout time.Duration, holds func() bool) error {
	expired := time.After(timeout)
	for {
		c.mu.Lock()
		done := holds()
		changed := c.changed
		c.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-expired:
			return errWaitTimeout
		case <-c.root.Conn.Closed():
			return devtools.ErrClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// until returns a context that ends with errInterrupted once the state satisfies holds.
func (c *chrome) until(ctx context.Context, holds func() bool) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	background.Go(func() {
		if c.await(ctx, time.Hour, holds) == nil {
			cancel(errInterrupted)
		}
	})
	return ctx, func() { cancel(nil) }
}

// note keeps a sentence for the next result. Like the two below, it needs the lock.
func (c *chrome) note(format string, args ...any) {
	c.notes.Add(clip.Abbreviate(fmt.Sprintf(format, args...), 400))
	if len(c.notes) > maxNotes {
		c.notes = c.notes[1:]
		c.droppedNotes++
	}
}

// asking returns the tab that has a dialog open, if any. That can stop other tabs too.
func (c *chrome) asking() *tab {
	for _, t := range append([]*tab{c.current}, c.tabs...) {
		if t != nil && t.dialog != nil {
			return t
		}
	}
	return nil
}

// halted reports whether a call to the tab would never be answered.
func (c *chrome) halted(t *tab) bool { return t.crashed || t.closed || c.asking() != nil }
