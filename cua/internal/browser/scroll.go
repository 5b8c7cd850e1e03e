package browser

import (
	"context"
	"fmt"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/mcps/mcps/cua/internal/devtools"
)

// wheelDistance is how many pixels the wheel turns over something that does its own scrolling.
const wheelDistance = 400

// notch is one click of a wheel, and maxNotches how many a call makes. Some lists move as far for any turn.
const (
	notch      = 100
	maxNotches = 150
	// allTheWay multiplies a turn that is to reach the end.
	allTheWay = 1000
)

type scrolled struct {
	Moved bool
	Where string
}

// A slidingList is one that a script moves under the wheel.
type slidingList struct {
	Offset, Range, Height float64
	At                    point
}

// Scroll moves the pane that an element is or lies in, or with no ref the page: up, down, left, right, top or bottom.
func (b *Browser) Scroll(ctx context.Context, ref Ref, direction string) (Page, error) {
	var result *scrolled
	p, err := b.act(ctx, action{}, func(ctx context.Context, c *chrome, t *tab) error {
		e, err := t.elementOrPage(ctx, ref)
		if err != nil {
			return err
		}
		result, err = t.slideList(ctx, e, direction)
		if err == nil && result == nil {
			result, err = ask[*scrolled](ctx, e, "scrollPane", direction)
		}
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
	p.Browsed = true
	p.Moved = p.Moved || result != nil && result.Moved
	if result != nil && !result.Moved {
		p.Effect = Unchanged
	}
	return p, err
}

// slideList turns the wheel until a sliding list has moved by nearly its height, or to its end. It returns nil if there is no such list.
func (t *tab) slideList(ctx context.Context, e element, direction string) (result *scrolled, err error) {
	turn := map[string]float64{"up": -notch, "down": notch, "top": -allTheWay * notch, "bottom": allTheWay * notch}[direction]
	start, err := ask[*slidingList](ctx, e, "slidingList")
	if err != nil || start == nil || turn == 0 {
		return result, err
	}
	at, err := e.outward(ctx, &start.At, true)
	if err != nil {
		return nil, err
	}
	now := *start
	for range maxNotches {
		if err := t.wheel(ctx, *at, point{0, turn}); err != nil {
			return nil, err
		}
		e.awaitDrawing(ctx)
		next, err := ask[*slidingList](ctx, e, "slidingList")
		if err != nil || next == nil { // the ref was a row's, which is no longer drawn
			return &scrolled{true, "The list has moved; scroll on with a ref that is there now."}, context.Cause(ctx)
		}
		step := math.Abs(next.Offset - now.Offset)
		now = *next
		if step == 0 || math.Abs(turn) == notch && math.Abs(now.Offset-start.Offset)+step > now.Height {
			break
		}
	}
	return &scrolled{now.Offset != start.Offset, fmt.Sprintf("The list is %.0f%% of the way down.", 100*now.Offset/now.Range)}, nil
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
	way := map[string]point{
		"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}, "top": {0, -allTheWay}, "bottom": {0, allTheWay},
	}[direction].times(wheelDistance)
	return t.wheel(ctx, *at, way)
}

// wheel has parameters of its own, since cdproto's leave out a distance of zero, which Chromium refuses.
func (t *tab) wheel(ctx context.Context, at, by point) error {
	command := cdp.Command[map[string]any, cdp.Empty]{Method: input.DispatchMouseEvent.Method}
	return devtools.Do(ctx, t.session, command, map[string]any{
		"type": input.DispatchMouseEventTypeMouseWheel, "x": at.X, "y": at.Y, "deltaX": by.X, "deltaY": by.Y,
	})
}
