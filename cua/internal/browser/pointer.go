package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/cua/internal/keys"
	"github.com/mcps/mcps/internal/text/clip"
)

// A mouse is the pointer of one tab.
type mouse struct {
	session devtools.Session
	held    keys.Modifiers
}

func (m mouse) send(ctx context.Context, at point, events ...input.DispatchMouseEventParams) error {
	for _, event := range events {
		event.X, event.Y, event.Modifiers = at.X, at.Y, int64(m.held)
		if err := devtools.Do(ctx, m.session, input.DispatchMouseEvent, event); err != nil {
			return err
		}
	}
	return nil
}

func moved() input.DispatchMouseEventParams {
	return input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved}
}

func pressed(button input.MouseButton, count int64) input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMousePressed, Button: button, Buttons: 1, ClickCount: count}
	if button == input.MouseButtonRight {
		event.Buttons = 2
	}
	return event
}

func released(button input.MouseButton, count int64) input.DispatchMouseEventParams {
	return input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseReleased, Button: button, ClickCount: count}
}

// A Click is a way of clicking. The zero value is one click of the left button.
type Click struct {
	Right, Double bool
	Held          keys.Modifiers
}

// Click clicks a place with the mouse.
func (b *Browser) Click(ctx context.Context, p Place, how Click) (Page, error) {
	return b.act(ctx, action{input: true}, func(ctx context.Context, _ *chrome, t *tab) error { return t.click(ctx, p, how) })
}

func (t *tab) click(ctx context.Context, p Place, how Click) error {
	m := mouse{t.session, how.Held}
	at, err := m.approach(ctx, t, p, true)
	if err != nil || at == nil {
		return err
	}
	button := input.MouseButtonLeft
	if how.Right {
		button = input.MouseButtonRight
	}
	events := []input.DispatchMouseEventParams{pressed(button, 1), released(button, 1)}
	if how.Double {
		events = append(events, pressed(button, 2), released(button, 2))
	}
	return m.send(ctx, *at, events...)
}

// Hover moves the pointer to a place and leaves it there.
func (b *Browser) Hover(ctx context.Context, p Place) (Page, error) {
	return b.act(ctx, action{input: true, debounced: true}, func(ctx context.Context, _ *chrome, t *tab) error {
		_, err := mouse{session: t.session}.approach(ctx, t, p, false)
		return err
	})
}

// SelectText selects a text: inside an element if the place has a ref, and all of that element's if it has no text.
func (b *Browser) SelectText(ctx context.Context, p Place) (Page, error) {
	if p.isPoint() {
		return Page{}, errors.New(`select needs a "ref" or a "text"; to select between two points, drag`)
	}
	return b.act(ctx, action{}, func(ctx context.Context, c *chrome, t *tab) error {
		e, err := t.find(ctx, p)
		if err != nil {
			return err
		}
		selected, err := ask[struct {
			Text   string
			Places int
		}](ctx, e, "selectText", p.Text)
		if err != nil {
			return err
		}
		c.update(func() {
			c.note("The selection is %q.", clip.Middle(selected.Text, 200))
			if selected.Places > 1 {
				c.note("The text is there %d times, and the first was taken.", selected.Places)
			}
		})
		return nil
	})
}
