package browser

import (
	"context"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/mcps/mcps/cua/internal/devtools"
)

// A Tab is a line of the list of tabs. Its number is never given to another.
type Tab struct {
	Number     int
	Title, URL string
	Current    bool
}

// Tabs lists the tabs.
func (b *Browser) Tabs(ctx context.Context) (tabs []Tab, err error) {
	err = b.use(ctx, false, 0, func(ctx context.Context, c *chrome) error {
		all, err := devtools.Call(ctx, c.root, target.GetTargets, target.GetTargetsParams{})
		c.update(func() {
			for _, t := range c.tabs {
				if i := slices.IndexFunc(
					all.TargetInfos,
					func(info *target.Info) bool { return cdp.FrameID(info.TargetID) == t.id },
				); i >= 0 {
					tabs = append(tabs, Tab{t.number, all.TargetInfos[i].Title, withoutPassword(all.TargetInfos[i].URL), t == c.current})
				}
			}
		})
		return err
	})
	return tabs, err
}

// OpenTab opens a URL in a new tab.
func (b *Browser) OpenTab(ctx context.Context, address string) (p Page, err error) {
	u, err := b.allowed(address)
	if err != nil {
		return p, err
	}
	err = b.use(ctx, true, 0, func(ctx context.Context, c *chrome) error {
		if locked(c, c.asking) != nil {
			_, err := c.usable()
			return err
		}
		t, err := c.newTab(ctx)
		if err == nil {
			p, err = c.visit(ctx, t, u)
		}
		return err
	})
	return p, err
}

// SelectTab makes a tab the current one.
func (b *Browser) SelectTab(ctx context.Context, number int) (Page, error) {
	return b.withTab(ctx, number, func(ctx context.Context, c *chrome, t *tab) error {
		c.update(func() { c.current = t })
		return devtools.Do(ctx, c.root, target.ActivateTarget, target.ActivateTargetParams{TargetID: target.ID(t.id)})
	})
}

// CloseTab closes a tab, or with 0 the current one.
func (b *Browser) CloseTab(ctx context.Context, number int) (Page, error) {
	return b.withTab(ctx, number, func(ctx context.Context, c *chrome, t *tab) error {
		if locked(c, func() int { return len(c.tabs) }) == 1 { // the browser would end with it
			if _, err := c.newTab(ctx); err != nil {
				return err
			}
		}
		return c.closeTab(ctx, t)
	})
}

func (b *Browser) withTab(ctx context.Context, number int, do func(context.Context, *chrome, *tab) error) (p Page, err error) {
	err = b.use(ctx, false, 0, func(ctx context.Context, c *chrome) error {
		tabs := locked(c, func() []*tab { return slices.Clone(c.tabs) })
		current := locked(c, func() *tab { return c.current })
		i := slices.IndexFunc(tabs, func(t *tab) bool { return t.number == number || number == 0 && t == current })
		if i < 0 {
			return fmt.Errorf(`there is no tab %d; the action "list" gives their numbers`, number)
		}
		err = do(ctx, c, tabs[i])
		if err == nil {
			p, err = c.report(ctx, View{Detail: Compact, action: &action{}})
			p.Effect = Changed
		}
		return err
	})
	return p, err
}

// newTab opens an empty tab and makes it the current one.
func (c *chrome) newTab(ctx context.Context) (*tab, error) {
	if locked(c, func() int { return len(c.tabs) }) >= maxTabs {
		return nil, fmt.Errorf("%d tabs are open, which is the limit; close some with browser_tabs", maxTabs)
	}
	params := target.CreateTargetParams{URL: c.blank}
	if locked(c, func() int { return len(c.tabs) }) == 0 { // or it would hide the tab that the user is reading
		params.NewWindow = new(true)
	}
	created, err := devtools.Call(ctx, c.root, target.CreateTarget, params)
	if err != nil {
		return nil, err
	}
	var t *tab
	err = c.await(ctx, c.Timeout, func() bool {
		if i := slices.IndexFunc(c.tabs, func(t *tab) bool { return t.id == cdp.FrameID(created.TargetID) }); i >= 0 {
			t = c.tabs[i]
			c.current = c.tabs[i]
		}
		return t != nil
	})
	return t, err
}

func (c *chrome) closeTab(ctx context.Context, t *tab) error {
	if err := devtools.Do(ctx, c.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.id)}); err != nil {
		return err
	}
	return c.await(ctx, c.Timeout, func() bool { return t.closed })
}
