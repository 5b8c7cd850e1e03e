package browser

import (
	"context"

	"github.com/chromedp/cdproto/input"
)

// wheelDistance is how many pixels the wheel turns over something that does its own scrolling.
const wheelDistance = 400

// Scroll moves the pane that an element is or lies in, or with no ref the page: up, down, left, right, top or bottom.
func (b *Browser) Scroll(ctx context.Context, ref Ref, direction string) (Page, error) {
	type scrolled struct {
		Moved bool
		Where string
	}
	var result *scrolled
	p, err := b.act(ctx, action{}, func(ctx context.Context, c *chrome, t *tab) error {
		e, err := t.elementOrPage(ctx, ref)
		if err != nil {
			return err
		}
		result, err = ask[*scrolled](ctx, e, "scrollPane", direction)
		if err != nil {
			return err
		}
		if result == nil {
			c.update(func() {
				c.note("%s does its own scrolling, so the wheel was turned over it; how far it moved is not known.", ref)
			})
			return t.turnWheel(ctx, ref, direction)
		}
		c.update(func() { c.note("%s", result.Where) })
		return nil
	})
	if result != nil && !result.Moved {
		p.Effect = Unchanged
	}
	return p, err
}

// elementOrPage is element, or with no ref the top frame.
func (t *tab) elementOrPage(ctx context.Context, ref Ref) (element, error) {
	if ref != 0 {
		return t.element(ref)
	}
	top, err := enter(ctx, t.session, t.id)
	return element{frame: top, name: "the page"}, err
}

func (t *tab) turnWheel(ctx context.Context, ref Ref, direction string) error {
	m := mouse{session: t.session}
	at, err := m.approach(ctx, t, Place{Ref: ref}, false)
	if err != nil {
		return err
	}
	const allTheWay = 1000
	way := map[string]point{
		"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}, "top": {0, -allTheWay}, "bottom": {0, allTheWay},
	}[direction].times(wheelDistance)
	wheel := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, DeltaX: way.X, DeltaY: way.Y}
	return m.send(ctx, *at, wheel)
}
