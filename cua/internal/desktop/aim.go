package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/mcps/mcps/cua/internal/x11"
)

// A Place is an element of the latest capture or, failing that, a point of its picture.
type Place struct {
	Element    int
	Coordinate []int
}

// Given reports whether the place names anything.
func (p Place) Given() bool { return p.Element != 0 || len(p.Coordinate) > 0 }

// Aim directs the coming input at an app. It captures unless the latest capture is of that app.
func (s *Session) Aim(ctx context.Context, app string) error {
	if s.view != nil {
		now, _ := first(s.apps(), func(w x11.Window) bool { return w.ID == s.view.window.ID })
		if app == "" || wholeScreen(app) && s.view.window.ID == 0 || now.ID != 0 && (matches(now, app) || s.named(app, now)) {
			return nil
		}
	}
	_, err := s.Capture(ctx, app, false)
	return err
}

// named reports whether the app is the one that a window, such as a dialog, belongs to.
func (s *Session) named(app string, dialog x11.Window) bool {
	w, err := s.find(app)
	return err == nil && w.SameApp(dialog) && dialog.Dialog
}

// front gives the keyboard to the captured app. After a capture of the screen it stays where it is.
func (s *Session) front(ctx context.Context) error {
	seen := s.view.window
	if seen.ID == 0 {
		return nil
	}
	w, ok := first(s.apps(), seen.SameApp)
	if !ok {
		return fmt.Errorf("%s has closed; capture again", Name(seen))
	}
	return s.raise(ctx, w)
}

func (s *Session) raise(ctx context.Context, w x11.Window) error {
	// Raising a window that needs none would close its menu.
	if s.display.Active() == w.ID && !s.obscured(w) && s.display.HasManager() || s.display.Raise(ctx, w) {
		return nil
	}
	return fmt.Errorf(`%s did not come to the front; capture with app "screen" to see why`, Name(w))
}

// captured raises the window of the latest capture, and returns how far it has moved since.
func (s *Session) captured(ctx context.Context) (moved image.Point, err error) {
	seen := s.view.window
	if seen.ID == 0 {
		return moved, nil
	}
	w, ok := first(s.apps(), func(w x11.Window) bool { return w.ID == seen.ID })
	if !ok {
		return moved, fmt.Errorf("the capture is out of date: %s has closed; capture again", Name(seen))
	}
	if err := s.checkUnblocked(w); err != nil {
		return moved, err
	}
	return w.Bounds.Min.Sub(seen.Bounds.Min), s.raise(ctx, w)
}

func (s *Session) checkUnblocked(w x11.Window) error {
	if dialog, blocked := blocker(s.apps(), w); blocked {
		return fmt.Errorf("%s takes no input while the dialog %s is open; capture again to see that", Name(w), Name(dialog))
	}
	return nil
}

// locate turns a place into a point on the screen.
func (s *Session) locate(ctx context.Context, p Place) (image.Point, error) {
	if p.Element != 0 {
		_, at, err := s.element(ctx, p.Element)
		return at, err
	}
	if len(p.Coordinate) != 2 {
		return image.Point{}, errors.New("a coordinate is two numbers, [x, y]")
	}
	at := image.Pt(p.Coordinate[0], p.Coordinate[1])
	v := s.view
	if !at.In(image.Rectangle{Max: v.size}) {
		return at, fmt.Errorf(`[%d, %d] is outside the latest capture, which is %d×%d; capture with app "screen" to reach further`,
			at.X, at.Y, v.size.X, v.size.Y)
	}
	moved, err := s.captured(ctx)
	return rescale(at, v.size, v.area.Size()).Add(v.area.Min).Add(moved), err
}

// element returns an element as it is now, if it is still what the capture showed, and where to click it.
func (s *Session) element(ctx context.Context, index int) (Element, image.Point, error) {
	e, ok := first(s.view.elements, func(e Element) bool { return e.Index == index })
	if !ok {
		return e, image.Point{}, fmt.Errorf("element %d is not in the latest capture; capture again and use an index from that", index)
	}
	if _, err := s.captured(ctx); err != nil {
		return e, image.Point{}, err
	}
	if err := s.checkUnblocked(e.window); err != nil { // as after a capture of the screen
		return e, image.Point{}, err
	}
	if err := s.Accessibility(ctx); err != nil {
		return e, image.Point{}, err
	}
	now := s.bus.Read(ctx, e.Ref)
	scene := s.scene()
	now.Floating, now.Caption = e.Floating, e.Caption
	window, _ := first(scene.windows, func(w x11.Window) bool { return w.ID == e.window.ID })
	at, visible := scene.spot(now, window)
	switch {
	case now.Role != e.Role || now.Label != e.Label:
		return e, at, fmt.Errorf("element %d (%s %.80q) has gone or changed since the capture; capture again", index, e.Role, e.Name())
	case !visible:
		return e, at, fmt.Errorf("element %d (%s %.80q) is now covered or out of view; capture again", index, e.Role, e.Name())
	case now.Disabled():
		return e, at, fmt.Errorf("element %d (%s %.80q) is disabled", index, e.Role, e.Name())
	}
	e.Widget = now
	return e, at, nil
}
