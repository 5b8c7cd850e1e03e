package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// Read reads the current tab.
func (b *Browser) Read(ctx context.Context, view View) (p Page, err error) {
	err = b.use(ctx, false, 0, func(ctx context.Context, c *chrome) error {
		p, err = c.report(ctx, view)
		return err
	})
	return p, err
}

// Wait waits until the page shows some text, or no longer does. With no text it waits for loading and downloads.
func (b *Browser) Wait(ctx context.Context, text string, gone bool, timeout time.Duration) (p Page, err error) {
	err = b.use(ctx, false, timeout, func(ctx context.Context, c *chrome) error {
		var arrived bool
		for deadline := time.Now().Add(timeout); ; {
			arrived = c.shows(ctx, text, gone)
			stuck := locked(c, func() bool { return c.current == nil || c.halted(c.current) })
			if arrived || stuck || time.Now().After(deadline) || httpclient.Sleep(ctx, 100*time.Millisecond) != nil {
				break
			}
		}
		p, err = c.report(ctx, View{Detail: Compact, action: &action{}})
		p.Effect = Changed
		if p.Changes == "" { // it was there already, though perhaps in a part that the last answer left out
			p.Browsed, p.Moved = true, true
		}
		if err != nil || arrived {
			return err
		}
		switch {
		case text == "":
			return errors.New("the page has not finished loading")
		case gone:
			return fmt.Errorf("%.100q has not gone", text)
		}
		return fmt.Errorf("%.100q has not appeared", text)
	})
	return p, err
}

func (c *chrome) shows(ctx context.Context, text string, gone bool) bool {
	if text == "" {
		t, err := c.usable()
		return err == nil && locked(c, func() bool { return len(t.loading)+len(c.downloads) == 0 })
	}
	p, err := c.readCurrent(ctx, View{Detail: TextOnly})
	return err == nil && strings.Contains(fold(p.Text), fold(text)) != gone
}
