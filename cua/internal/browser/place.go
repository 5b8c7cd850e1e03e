package browser

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// MaxSide is the longest side of a screenshot, in pixels. Points and boxes are in the screenshot's pixels too.
const MaxSide = 1600

const (
	// maxListed is how many places an error lists for a text that is in several.
	maxListed = 8
	// maxApproaches is how often the pointer follows an element that moves away from it.
	maxApproaches = 3
	// pictureTime is how long the pointer waits on an icon for the picture that it shows for hovering.
	pictureTime = 2 * time.Second
)

// A Ref is the number of an element in the latest snapshot.
type Ref int

func (r Ref) String() string { return fmt.Sprintf("@e%d", int(r)) }

// ParseRef reads "@e5", "e5" or "5".
func ParseRef(text string) (Ref, error) {
	n, err := strconv.Atoi(strings.TrimLeft(strings.ToLower(strings.TrimSpace(text)), "@e"))
	if err != nil || n < 1 {
		return 0, fmt.Errorf(`"ref" must be a ref from the latest snapshot, such as @e5, not %.40q`, text)
	}
	return Ref(n), nil
}

type point struct{ X, Y float64 }

func (p point) plus(q point) point         { return point{p.X + q.X, p.Y + q.Y} }
func (p point) minus(q point) point        { return point{p.X - q.X, p.Y - q.Y} }
func (p point) times(factor float64) point { return point{p.X * factor, p.Y * factor} }

// zoom is how many pixels of a screenshot there are to one of a window of that size.
func zoom(size point) float64 { return min(1, MaxSide/max(size.X, size.Y, 1)) }

// A Place is an element, or else a text that the page shows, or else a point of the screenshot.
type Place struct {
	Ref  Ref
	Text string
	X, Y float64
}

func (p Place) isPoint() bool { return p.Ref == 0 && p.Text == "" }

func (p Place) String() string {
	switch {
	case p.Ref != 0:
		return p.Ref.String()
	case p.Text != "":
		return fmt.Sprintf("%.80q", p.Text)
	}
	return fmt.Sprintf("[%g, %g]", p.X, p.Y)
}

// An element is one that has been found in its frame.
type element struct {
	*frame
	ref  Ref
	name string // as the model gave it
}

// ask calls a function of the scripts that takes the element first.
func ask[T any](ctx context.Context, e element, function string, args ...any) (T, error) {
	result, err := run[T](ctx, e.frame, function, append([]any{e.ref}, args...)...)
	return result, e.explain(err)
}

// explain makes a script's refusal into a sentence about the element.
func (e element) explain(err error) error {
	if reason, refused := errors.AsType[refusal](err); refused {
		return fmt.Errorf("%s %w", e.name, reason)
	}
	if replaced(err) {
		return fmt.Errorf("%s was on a page that has gone; call browser_snapshot for the refs", e.name)
	}
	return err
}

func (t *tab) element(ref Ref) (element, error) {
	if t.refs[ref] == nil {
		return element{}, fmt.Errorf("%s is not in the latest snapshot; call browser_snapshot for the refs", ref)
	}
	return element{t.refs[ref], ref, ref.String()}, nil
}

// find returns the element at a place that is not a point.
func (t *tab) find(ctx context.Context, p Place) (element, error) {
	if p.Ref != 0 {
		return t.element(p.Ref)
	}
	top, err := enter(ctx, t.session, t.id)
	if err != nil {
		return element{}, err
	}
	frames := []*frame{top}
	if len(t.frames) > 0 {
		frames = append(frames, t.frames[1:]...)
	} else {
		t.refs = map[Ref]*frame{}
	}
	type match struct {
		Ref     Ref
		Context string
	}
	var best []match
	bestRank := -1
	for _, f := range frames {
		limited, cancel := context.WithTimeout(ctx, frameTime)
		found, err := run[struct {
			Rank, NextRef int
			Matches       []match
		}](limited, f, "seek", p.Text, t.nextRef)
		cancel()
		if err != nil && f == top {
			return element{}, err
		}
		t.nextRef = max(t.nextRef, found.NextRef)
		if err != nil || found.Rank < bestRank {
			continue
		}
		if found.Rank > bestRank {
			best = nil
			bestRank = found.Rank
		}
		for _, m := range found.Matches {
			t.refs[m.Ref] = f
			best = append(best, m)
		}
	}
	switch len(best) {
	case 0:
		return element{}, fmt.Errorf("the page does not show the text %s; call browser_snapshot to see what it shows", p)
	case 1:
		return element{t.refs[best[0].Ref], best[0].Ref, p.String()}, nil
	}
	var places []string
	for _, m := range best[:min(len(best), maxListed)] {
		places = append(places, fmt.Sprintf("%s in %q", m.Ref, m.Context))
	}
	return element{}, fmt.Errorf("%s is in %d places, so nothing was done; use a ref, such as %s", p, len(best), strings.Join(places, ", "))
}

// inWindow turns a point of the screenshot into one of the window.
func (t *tab) inWindow(ctx context.Context, p Place) (*point, error) {
	top, err := enter(ctx, t.session, t.id)
	if err != nil {
		return nil, err
	}
	size, err := run[point](ctx, top, "windowSize")
	if err != nil {
		return nil, err
	}
	at := point{p.X, p.Y}.times(1 / zoom(size))
	if at.X < 0 || at.Y < 0 || at.X >= size.X || at.Y >= size.Y {
		size = size.times(zoom(size))
		return nil, fmt.Errorf("%s is outside the screenshot, which is %.0f×%.0f; scroll first", p, size.X, size.Y)
	}
	return &at, nil
}

// approach moves the pointer onto a place, and returns where that is in the window.
// For a click on an option of a select it chooses that instead, and returns nil.
func (m mouse) approach(ctx context.Context, t *tab, p Place, clicks bool) (*point, error) {
	if p.isPoint() {
		at, err := t.inWindow(ctx, p)
		if err != nil {
			return nil, err
		}
		return at, m.send(ctx, *at, moved())
	}
	e, err := t.find(ctx, p)
	if err != nil {
		return nil, err
	}
	at, err := e.locate(ctx, clicks)
	// The move itself can shift the page, as when a menu that the pointer held open closes.
	for try := 0; err == nil && at != nil; try++ {
		if err := m.rest(ctx, e, *at); err != nil {
			return nil, err
		}
		again, err := e.aim(ctx, false, clicks)
		// What the pointer has brought up in the element's place, such as an overlay, is meant to take the click.
		if err != nil || again == nil || *again == *at || try == maxApproaches {
			break
		}
		at = again
	}
	return at, err
}

// rest moves the pointer to a point of an element, and waits until the element is ready for a press there.
func (m mouse) rest(ctx context.Context, e element, at point) error {
	deadline := time.Now().Add(pictureTime)
	for {
		if err := m.send(ctx, at, moved()); err != nil {
			return err
		}
		// An element that has gone has nothing to wait for.
		waiting, _ := ask[bool](ctx, e, "awaitsPicture")
		if !waiting || time.Now().After(deadline) {
			return nil
		}
		e.awaitDrawing(ctx)
	}
}

func (e element) aim(ctx context.Context, centre, clicks bool) (*point, error) {
	at, err := ask[*point](ctx, e, "aim", centre, clicks)
	if err != nil {
		return nil, err
	}
	return e.outward(ctx, at, true)
}

// locate brings the element into view and returns a point of the window at which it is on top.
func (e element) locate(ctx context.Context, clicks bool) (*point, error) {
	var err error
	var at *point
	// What covers it may be fading, and a scroll takes a frame to reach other processes.
	last := point{-1, -1}
	for try := range 8 {
		at, err = e.aim(ctx, try > 0 && err != nil, clicks)
		steady := err == nil && (at == nil || *at == last)
		hopeless := err != nil && !strings.Contains(err.Error(), "is covered")
		if steady || hopeless {
			break
		}
		if err == nil {
			last = *at
		}
		e.awaitDrawing(ctx)
	}
	return at, err
}

// outward carries a point of the element's frame, unless it is nil, out to the window. With onTop nothing may cover the frames there.
func (e element) outward(ctx context.Context, at *point, onTop bool) (*point, error) {
	var err error
	for f := e.frame; f.parent != nil && at != nil && err == nil; f = f.parent {
		at, err = run[*point](ctx, f.parent, "through", f.holder, at, onTop)
	}
	return at, e.explain(err)
}

// awaitDrawing waits until the frame's tab has been drawn again.
func (f *frame) awaitDrawing(ctx context.Context) {
	for f.parent != nil {
		f = f.parent
	}
	ctx, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
	defer cancel()
	_, _ = run[any](ctx, f, "drawn") // a hidden window draws nothing
}
