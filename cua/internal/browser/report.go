package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/clip"
)

// How long a page is given, after an action, for each kind of thing that it may start.
const (
	loadTime  = 5 * time.Second // from a page's first byte to its last resource
	fetchTime = 2 * time.Second // its own requests, a new tab, a download
	quietTime = 2 * time.Second // changes to its content
	// debounceTime covers the usual delays, of up to half a second, before a search runs or a menu opens.
	debounceTime = 550 * time.Millisecond
)

// A Page is what a call found.
type Page struct {
	URL, Title string
	Notes      []string   // what happened or is under way
	Text       string     // the outline; empty if the page cannot be read now
	Refs       int        // how many the outline has
	Fields     []NamedRef // those of them that take a value
	Outcome               // after an action
}

// A NamedRef is an element and what it is called.
type NamedRef struct {
	Ref  Ref
	Name string
}

// An action says how a page is expected to react to something that is done to it.
type action struct {
	// input is set for the mouse and the keyboard, to which a page may react late or not at all.
	input bool
	// debounced is set where a first reaction, such as a letter appearing, is often followed by a later one.
	debounced bool
	// byKey is set where moving the focus or the view is an effect in itself.
	byKey bool

	restyled bool // the page's look may have changed since
}

// A partialError ends an action that has already done something, so the page is reported with it.
type partialError struct{ error }

// usable returns the current tab, or says what is in the way.
func (c *chrome) usable() (*tab, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch t := c.current; {
	case c.asking() != nil:
		return t, errors.New(c.describeDialog())
	case t == nil:
		return t, errNoPage
	case t.crashed:
		return t, errors.New("the tab has crashed; browser_navigate opens a new one")
	case t.awaited != "":
		return t, fmt.Errorf(
			"%.200s has not answered yet; browser_wait goes on waiting, and browser_navigate leaves it",
			withoutPassword(t.awaited),
		)
	default:
		return t, nil
	}
}

func (c *chrome) describeDialog() string {
	d := c.asking().dialog
	message := clip.Abbreviate(d.Message, 1000)
	if d.Type == page.DialogTypeBeforeunload {
		message = "Leave the page? Changes may not be saved."
	}
	return fmt.Sprintf("A dialog is open: %s %q. Answer it with browser_dialog.", d.Type, message)
}

// act does something to the current tab and reports the page that results.
func (b *Browser) act(ctx context.Context, a action, do func(context.Context, *chrome, *tab) error) (p Page, err error) {
	err = b.use(ctx, false, 0, func(ctx context.Context, c *chrome) error {
		t, err := c.usable()
		if err != nil {
			return err
		}
		devtools.Send(t.session, page.BringToFront, cdp.Empty{}) // or it would neither draw nor have the focus
		p, err = c.perform(ctx, t, a, func(ctx context.Context) error { return do(ctx, c, t) })
		return err
	})
	return p, err
}

// perform runs an action, which a dialog or a crash cuts short, and waits for what it sets off.
func (c *chrome) perform(ctx context.Context, t *tab, a action, do func(context.Context) error) (Page, error) {
	start := time.Now()
	running, stop := c.until(ctx, func() bool { return c.halted(t) })
	defer stop()
	if a.input {
		if top, err := enter(running, t.session, t.id); err == nil {
			_, _ = run[any](running, top, "watch") // the action meets any failure too
		}
	}
	failure := do(running)
	if errors.Is(failure, errInterrupted) {
		failure = nil
	}
	if _, partly := errors.AsType[partialError](failure); failure != nil && !partly {
		return Page{}, failure
	}
	c.settle(ctx, start, &a)
	elsewhere := locked(c, func() bool { return c.current != t || len(c.notes) > 0 || t.lastRequest.After(start) })
	p, err := c.report(ctx, View{Detail: Compact, action: &a})
	switch {
	case !a.input || elsewhere:
		p.Effect = Changed
	case p.Effect == Unchanged && a.restyled:
		p.Effect = Restyled
	}
	return p, cmp.Or(failure, err)
}

// settle waits for a page to finish reacting. A page that never does is read as it is.
func (c *chrome) settle(ctx context.Context, since time.Time, a *action) {
	stopped := func() bool { return c.current == nil || c.halted(c.current) }
	stages := []struct {
		timeout time.Duration
		done    func() bool
	}{
		{fetchTime, func() bool { return c.opening == "" }},
		{c.Timeout/2 - time.Since(since), func() bool { return c.current.awaited == "" }},
		{min(loadTime, c.Timeout/6), func() bool { return len(c.current.loading) == 0 }},
		{min(fetchTime, c.Timeout/10), func() bool { return len(c.downloads) == 0 && !c.current.fetching(since) }},
	}
	// One stage can set off another, as a reply that starts a navigation does, so they are gone through again.
	for range 3 {
		c.quiet(ctx, a)
		idle := true
		for _, stage := range stages {
			done := func() bool { return stopped() || stage.done() }
			idle = idle && locked(c, done)
			if c.await(ctx, stage.timeout, done) != nil {
				c.update(func() { c.opening = "" })
				return
			}
		}
		if idle {
			return
		}
	}
}

func (t *tab) fetching(since time.Time) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.requests)), func(r request) bool {
		return r.started.After(since) && (r.kind == network.ResourceTypeFetch || r.kind == network.ResourceTypeXHR)
	})
}

// quiet waits for the page's content to stop changing.
func (c *chrome) quiet(ctx context.Context, a *action) {
	t, err := c.usable()
	if err != nil {
		return
	}
	ctx, stop := c.until(ctx, func() bool { return c.halted(t) || t.awaited != "" })
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, quietTime)
	defer cancel()
	if top, err := enter(ctx, t.session, t.id); err == nil {
		restyled, _ := run[bool](ctx, top, "quiet", debounceTime.Milliseconds(), a.debounced) // however it ends, the wait is over
		a.restyled = a.restyled || restyled
	}
}

// report reads the current tab and hands over the notes. A dialog or a slow site is a note, not a failure.
func (c *chrome) report(ctx context.Context, view View) (Page, error) {
	p, err := c.readCurrent(ctx, view)
	if err == nil && p.Text == "" && isWeb(p.URL) {
		c.noteErrors(ctx)
	}
	c.update(func() {
		p.Notes = c.takeNotes()
		for _, name := range slices.Sorted(maps.Values(c.downloads))[:min(len(c.downloads), maxNotes)] {
			p.Notes = append(p.Notes, fmt.Sprintf("Still downloading %q.", name))
		}
		if more := len(c.downloads) - maxNotes; more > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("%d more downloads are under way.", more))
		}
		switch t := c.current; {
		case err == nil && t != nil:
			p.Notes = append(p.Notes, t.conditions()...)
		case ctx.Err() != nil:
		case c.asking() != nil:
			p.Notes = append(p.Notes, c.describeDialog())
			err = nil
		case t == nil && len(p.Notes) > 0, t != nil && !t.crashed && t.awaited != "":
			p.Notes = append(p.Notes, fmt.Sprint(err))
			err = nil
		}
	})
	return p, err
}

// takeNotes returns the notes since the last result, and forgets them. It needs the lock.
func (c *chrome) takeNotes() []string {
	notes := c.notes
	if c.droppedNotes > 0 {
		notes = append(notes, fmt.Sprintf("%d earlier notes are left out.", c.droppedNotes))
	}
	c.notes = nil
	c.droppedNotes = 0
	return notes
}

func (t *tab) conditions() []string {
	var notes []string
	if t.status >= 400 {
		notes = append(notes, strings.TrimSpace(fmt.Sprintf("The site answered HTTP %d. %s", t.status, t.signIn())))
	}
	if len(t.loading) > 0 {
		notes = append(notes, "The page is still loading; browser_wait waits for it.")
	}
	return notes
}

// signIn says how to get past a 401, and nothing for any other status.
func (t *tab) signIn() string {
	challenge := strings.ToLower(t.challenge)
	switch {
	case t.status != http.StatusUnauthorized:
		return ""
	case strings.Contains(challenge, "basic") || strings.Contains(challenge, "digest"):
		return "To sign in, ask the user for a name and password, and open the address as scheme://NAME:PASSWORD@host/path."
	}
	return "To sign in, open the site's login page first; the browser keeps its cookies."
}

// readCurrent tries again when the page is replaced while it is read.
func (c *chrome) readCurrent(ctx context.Context, view View) (Page, error) {
	for {
		t, err := c.usable()
		if err != nil {
			return Page{}, err
		}
		running, stop := c.until(ctx, func() bool { return c.halted(t) || t.awaited != "" })
		p, err := c.read(running, t, view)
		stop()
		if !errors.Is(err, errInterrupted) && !replaced(err) {
			return p, err
		}
		_ = c.await(ctx, fetchTime, func() bool { return c.halted(t) || t.awaited == "" }) // usable says what came of it
		if httpclient.Sleep(ctx, 20*time.Millisecond) != nil {
			return Page{}, context.Cause(ctx)
		}
	}
}
