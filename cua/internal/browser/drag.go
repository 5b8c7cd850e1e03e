package browser

import (
	"context"
	"fmt"
	"math"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/cua/internal/keys"
)

// A drag moves by about dragStep pixels at a time, since pages take a jump for no drag, but in at most maxDragSteps to a stop.
const (
	dragStep     = 6
	maxDragSteps = 20
)

// Drag presses the button at a place, moves through the stops and lets go at the last.
// If the page takes that for HTML drag and drop, it is carried out as such.
func (b *Browser) Drag(ctx context.Context, from Place, stops []Place, held keys.Modifiers) (Page, error) {
	return b.act(ctx, action{input: true}, func(ctx context.Context, c *chrome, t *tab) error {
		// The stops come into view first, so that a wrong one is refused before the button is down.
		for _, stop := range stops {
			if _, err := t.middle(ctx, stop, true); err != nil {
				return err
			}
		}
		m := mouse{t.session, held}
		start, err := m.approach(ctx, t, from, false)
		if err != nil {
			return err
		}
		// They are measured before anything moves, since a sorted list makes way for what is dragged.
		route := make([]*point, len(stops))
		for i, stop := range stops {
			route[i], err = t.middle(ctx, stop, false)
			if err != nil {
				return err
			}
		}
		d := drag{mouse: m, chrome: c, tab: t, at: *start}
		return d.run(ctx, stops, route)
	})
}

// middle returns the middle of a place, or nil if that is out of the window and may not be scrolled to.
func (t *tab) middle(ctx context.Context, p Place, scroll bool) (*point, error) {
	if p.isPoint() {
		return t.inWindow(ctx, p)
	}
	e, err := t.find(ctx, p)
	if err != nil {
		return nil, err
	}
	at, err := ask[*point](ctx, e, "middle", scroll)
	if err == nil && at == nil && scroll {
		err = fmt.Errorf("%s cannot be brought into view", p)
	}
	if err != nil {
		return nil, err
	}
	return e.outward(ctx, at, false)
}

// A drag is one under way.
type drag struct {
	mouse
	chrome *chrome
	tab    *tab
	at     point
	data   *input.DragData // set once it has become HTML drag and drop
}

func (d *drag) run(ctx context.Context, stops []Place, route []*point) (err error) {
	// Left alone, the browser would hand HTML drag and drop to the desktop, which follows the real pointer.
	d.chrome.update(func() { d.tab.drag = nil })
	devtools.Send(d.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer devtools.Send(d.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	defer func() {
		if err != nil { // or the button would stay down
			devtools.Send(d.session, input.CancelDragging, cdp.Empty{})
			devtools.Send(d.session, input.DispatchMouseEvent, released(input.MouseButtonLeft, 1))
		}
	}()
	if err := d.send(ctx, d.at, pressed(input.MouseButtonLeft, 1)); err != nil {
		return err
	}
	for i, to := range route {
		if to == nil { // too far for both ends to be in view, so the page is scrolled with the button down
			if err := d.glide(ctx, d.at.plus(point{2 * dragStep, 2 * dragStep})); err != nil {
				return err
			}
			to, err = d.tab.middle(ctx, stops[i], true)
			if err != nil {
				return err
			}
		}
		if err := d.reach(ctx, *to, !stops[i].isPoint()); err != nil {
			return err
		}
	}
	// A target decides whether to take a drop on a move after the one that enters it.
	if err := d.move(ctx, d.at); err != nil {
		return err
	}
	if d.data != nil {
		return d.sendDrag(ctx, input.DispatchDragEventTypeDrop)
	}
	return d.send(ctx, d.at, released(input.MouseButtonLeft, 1))
}

// reach moves to a point. With overshoot it then goes a little past it either way, as a hand does.
// A sorted list makes way when the pointer crosses an item's middle, and on a side that depends on the direction.
func (d *drag) reach(ctx context.Context, to point, overshoot bool) error {
	if err := d.glide(ctx, to); err != nil || !overshoot {
		return err
	}
	for _, beside := range []point{to.plus(point{2, 2}), to.minus(point{2, 2})} {
		if err := d.move(ctx, beside); err != nil {
			return err
		}
	}
	return d.move(ctx, to)
}

func (d *drag) glide(ctx context.Context, to point) error {
	from := d.at
	way := to.minus(from)
	steps := min(max(math.Ceil(math.Hypot(way.X, way.Y)/dragStep), 1), maxDragSteps)
	for step := 1.0; step <= steps; step++ {
		if err := d.move(ctx, from.plus(way.times(step/steps))); err != nil {
			return err
		}
	}
	return nil
}

func (d *drag) move(ctx context.Context, to point) error {
	d.at = to
	if d.data == nil {
		event := moved()
		event.Button, event.Buttons = input.MouseButtonLeft, 1
		if err := d.send(ctx, to, event); err != nil {
			return err
		}
		d.data = locked(d.chrome, func() *input.DragData { return d.tab.drag })
		if d.data == nil {
			return nil
		}
		if err := d.sendDrag(ctx, input.DispatchDragEventTypeDragEnter); err != nil {
			return err
		}
	}
	return d.sendDrag(ctx, input.DispatchDragEventTypeDragOver)
}

func (d *drag) sendDrag(ctx context.Context, kind input.DispatchDragEventType) error {
	return devtools.Do(ctx, d.session, input.DispatchDragEvent, input.DispatchDragEventParams{
		Type: kind, X: d.at.X, Y: d.at.Y, Data: d.data, Modifiers: int64(d.held),
	})
}
