package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/mcps/mcps/cua/internal/devtools"
)

// parseURL reads an address as people write it: with no scheme it is https, or http on this machine.
func parseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	// The added "/ " gives even an empty text a first field. What follows a colon there is a port, unless a scheme precedes it.
	authority := strings.FieldsFunc(text+"/ ", func(r rune) bool { return strings.ContainsRune("/?#", r) })[0]
	host, port, hasColon := strings.Cut(authority, ":")
	if _, err := strconv.Atoi(port); !hasColon || err == nil {
		scheme := "https://"
		if host == "localhost" || host == "127.0.0.1" {
			scheme = "http://"
		}
		text = scheme + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, fmt.Errorf(`"url" is not a URL: %w`, errors.Unwrap(err))
	}
	return u, nil
}

func (b *Browser) allowed(address string) (*url.URL, error) {
	u, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	return u, b.options.Guard.CheckURL(u)
}

// Navigate opens a URL in the current tab. It is the way out of every kind of trouble.
func (b *Browser) Navigate(ctx context.Context, address string) (p Page, err error) {
	u, err := b.allowed(address)
	if err != nil {
		return p, err
	}
	err = b.use(ctx, true, 0, func(ctx context.Context, c *chrome) error {
		t, err := c.workingTab(ctx)
		if err != nil {
			return err
		}
		p, err = c.visit(ctx, t, u)
		return err
	})
	return p, err
}

// workingTab dismisses dialogs and returns the current tab, or a new one in place of one that has crashed or frozen.
func (c *chrome) workingTab(ctx context.Context) (*tab, error) {
	t := locked(c, func() *tab { return c.current })
	asking := locked(c, c.asking)
	if asking != nil {
		c.update(func() { c.note("A dialog was open, and has been dismissed.") })
		if err := c.answer(ctx, asking, false, ""); err != nil {
			return nil, err
		}
		c.quiet(ctx, &action{})
	}
	// A page that asks again at once would never let go.
	if t != nil && !locked(c, func() bool { return t.crashed || t.frozen || t.dialog != nil }) {
		return t, nil
	}
	fresh, err := c.newTab(ctx)
	if err == nil && t != nil {
		err = c.closeTab(ctx, t)
	}
	return fresh, err
}

func (c *chrome) visit(ctx context.Context, t *tab, u *url.URL) (Page, error) {
	p, err := c.perform(ctx, t, action{}, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout/2, errInterrupted)
		defer cancel()
		// A new tab may not have taken in what it was told to report, and would miss the page's first requests.
		if !t.visited {
			t.visited = true
			ready, cancel := context.WithTimeout(ctx, min(frameTime, c.Timeout/10))
			_, _ = enter(ready, t.session, t.id) // any answer will do
			cancel()
		}
		result, err := devtools.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: u.String()})
		if err == nil && result.ErrorText == "net::ERR_ABORTED" && !result.IsDownload {
			return fmt.Errorf("%s sent no page, so the tab is as it was", u.Redacted())
		}
		return err
	})
	if err == nil && locked(c, func() bool { return t.awaited != "" && c.asking() == nil }) {
		_, err = c.usable()
		return Page{}, err
	}
	return p, err
}

// Go moves through the tab's history: back by -1, forward by 1.
func (b *Browser) Go(ctx context.Context, step int) (Page, error) {
	return b.act(ctx, action{}, func(ctx context.Context, _ *chrome, t *tab) error {
		history, err := devtools.Call(ctx, t.session, page.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return err
		}
		to := int(history.CurrentIndex) + step
		if to < 0 || to >= len(history.Entries) || !isWeb(history.Entries[to].URL) {
			return errors.New("this tab's history has no page in that direction")
		}
		return devtools.Do(ctx, t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[to].ID})
	})
}

// Answer accepts or dismisses the open dialog. text is for a prompt.
func (b *Browser) Answer(ctx context.Context, accept bool, text string) (p Page, err error) {
	err = b.use(ctx, false, 0, func(ctx context.Context, c *chrome) error {
		t := locked(c, c.asking)
		if t == nil {
			return errors.New("no dialog is open; one that is part of the page has refs in browser_snapshot")
		}
		p, err = c.perform(ctx, t, action{}, func(context.Context) error { return c.answer(ctx, t, accept, text) })
		return err
	})
	return p, err
}

func (c *chrome) answer(ctx context.Context, t *tab, accept bool, text string) error {
	dialog := locked(c, func() *page.EventJavascriptDialogOpening { return t.dialog })
	if dialog == nil {
		return nil
	}
	params := page.HandleJavaScriptDialogParams{Accept: accept, PromptText: cmp.Or(text, dialog.DefaultPrompt)}
	if err := devtools.Do(ctx, t.session, page.HandleJavaScriptDialog, params); err != nil {
		return err
	}
	return c.await(ctx, c.Timeout, func() bool { return t.dialog != dialog || t.closed })
}
