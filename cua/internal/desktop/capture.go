package desktop

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/disintegration/imaging"

	"github.com/mcps/mcps/cua/internal/atspi"
	"github.com/mcps/mcps/cua/internal/x11"
	"github.com/mcps/mcps/internal/httpclient"
)

const (
	// MaxSide is the longest side of a picture, in pixels.
	MaxSide = 1600
	// After input, a capture is repeated until it holds still.
	stillTries = 8
	stillPause = 150 * time.Millisecond
)

// A Capture is what a window or the whole screen showed.
type Capture struct {
	Window   x11.Window // the zero Window for the screen
	Others   []x11.Window
	Picture  *image.NRGBA
	Elements []Element
	Texts    []string // of the labels
	Note     string   // why elements may be missing
}

// An Element is a widget that takes input.
type Element struct {
	atspi.Widget
	Index  int
	Box    image.Rectangle // in the picture
	window x11.Window
}

// A view ties a capture's coordinates and indexes to the screen.
type view struct {
	window   x11.Window
	area     image.Rectangle // on the screen
	size     image.Point     // of the picture
	elements []Element
}

// indexes gives each widget a number of its own, so that an old index never means another widget.
type indexes struct {
	last  int
	known map[identity]int
}

type identity struct {
	atspi.Ref
	role, name string
}

func (x *indexes) of(w atspi.Widget) int {
	const memory = 50_000
	if x.known == nil || len(x.known) > memory {
		x.known = map[identity]int{}
	}
	id := identity{w.Ref, w.Role, w.Name()}
	if x.known[id] == 0 {
		x.last++
		x.known[id] = x.last
	}
	return x.known[id]
}

// Capture looks at the named app, or else at the pinned app, the top window or the screen.
func (s *Session) Capture(ctx context.Context, app string, raise bool) (Capture, error) {
	if err := s.pin(app); err != nil {
		return Capture{}, err
	}
	if top, _ := s.target(); app != "" && s.pinned.ID != 0 && top.ID != s.pinned.ID { // another window of its own
		s.display.Raise(ctx, s.pinned)
		s.changed = true
	}
	var c Capture
	var area image.Rectangle
	for try := 0; ; try++ {
		before := c
		c, area = s.scan(ctx, wholeScreen(app), raise && try == 0)
		still := try > 0 && c.Window == before.Window && slices.Equal(c.Elements, before.Elements)
		if !s.changed || still || try == stillTries || httpclient.Sleep(ctx, stillPause) != nil {
			break
		}
	}
	if area.Empty() {
		return Capture{}, fmt.Errorf(`%s is off the screen; capture with app "screen"`, Name(c.Window))
	}
	picture, err := s.display.Screenshot(area)
	if err != nil {
		return Capture{}, err
	}
	c.Picture = imaging.Fit(picture, MaxSide, MaxSide, imaging.Linear)
	size := c.Picture.Rect.Size()
	for i, e := range c.Elements {
		c.Elements[i].Index = s.indexes.of(e.Widget)
		box := e.Bounds.Sub(area.Min)
		c.Elements[i].Box = image.Rectangle{rescale(box.Min, area.Size(), size), rescale(box.Max, area.Size(), size)}
	}
	s.view = &view{c.Window, area, size, c.Elements}
	s.changed = false
	return c, nil
}

// HasCaptured reports whether input has anything to be aimed by.
func (s *Session) HasCaptured() bool { return s.view != nil }

// Subject is the app to capture for another look at what the latest capture showed.
func (s *Session) Subject() string {
	if s.view != nil && s.view.window.ID == 0 {
		return "screen"
	}
	return ""
}

// scan returns a capture that lacks only its picture, and the area for that.
func (s *Session) scan(ctx context.Context, screen, raise bool) (Capture, image.Rectangle) {
	var c Capture
	area, subjects := s.display.Bounds(), s.display.Windows()
	if target, ok := s.target(); ok && !screen {
		if raise || s.obscured(target) {
			s.display.Raise(ctx, target)
			s.changed = true
		}
		c.Window = target
		subjects = []x11.Window{target}
		reach := target.Bounds
		for _, menu := range s.display.Menus() { // the corner stays, and so do the coordinates
			reach.Max = reach.Union(menu).Max
		}
		area = area.Intersect(reach)
	}
	c.Others = slices.DeleteFunc(s.apps(), func(w x11.Window) bool { return w.ID == c.Window.ID })
	if err := s.Accessibility(ctx); err != nil {
		c.Note = "Elements cannot be listed: " + err.Error() + "."
		return c, area
	}
	scene := s.scene()
	seen := map[atspi.Ref]bool{}
	for _, window := range subjects {
		if _, blocked := blocker(scene.windows, window); window.Hidden || blocked {
			continue
		}
		widgets, whole := s.widgets(ctx, window, scene.windows)
		if !whole {
			c.Note = "The app is busy or very large, so some elements are missing; use coordinates for those."
		}
		for _, w := range widgets {
			if _, visible := scene.spot(w, window); !visible || seen[w.Ref] {
				continue
			}
			seen[w.Ref] = true
			if w.Interactive() {
				c.Elements = append(c.Elements, Element{Widget: w, window: window})
			} else if w.Label != "" && slices.Contains([]string{"label", "static", "status bar"}, w.Role) {
				c.Texts = append(c.Texts, w.Label)
			}
		}
	}
	// An open menu is what the model is after, so no limit should cut it off.
	floating := slices.DeleteFunc(slices.Clone(c.Elements), func(e Element) bool { return !e.Floating })
	c.Elements = slices.Concat(floating, slices.DeleteFunc(c.Elements, func(e Element) bool { return e.Floating }))
	return c, area
}

func (s *Session) widgets(ctx context.Context, window x11.Window, all []x11.Window) (widgets []atspi.Widget, whole bool) {
	var others []atspi.Window
	for _, other := range all {
		if other.ID != window.ID && other.SameApp(window) && !other.Hidden {
			others = append(others, atspi.Window{Title: other.Title, Bounds: other.Bounds})
		}
	}
	return s.bus.Widgets(ctx, window.PID, atspi.Window{Title: window.Title, Bounds: window.Bounds}, others)
}

// blocker returns the modal dialog that keeps input from a window, if there is one.
func blocker(windows []x11.Window, w x11.Window) (x11.Window, bool) {
	return first(windows, func(dialog x11.Window) bool { return dialog.Blocks != 0 && dialog.Blocks == w.ID })
}

// target returns the pinned app's top window, which may be a dialog, or else the top window of all.
func (s *Session) target() (x11.Window, bool) {
	apps := s.apps()
	if pinned, ok := first(apps, func(w x11.Window) bool { return w.ID == s.pinned.ID }); ok && pinned.Hidden {
		return pinned, true
	}
	if w, ok := first(apps, func(w x11.Window) bool { return w.SameApp(s.pinned) && !w.Hidden }); ok {
		return w, true
	}
	return first(apps, func(w x11.Window) bool { return !w.Hidden })
}

func (s *Session) obscured(target x11.Window) bool {
	top, _ := first(s.apps(), func(w x11.Window) bool { return !w.Hidden && w.Bounds.Overlaps(target.Bounds) })
	return top.ID != target.ID
}

// A scene is what lies over what.
type scene struct {
	screen  image.Rectangle
	menus   []image.Rectangle
	windows []x11.Window
}

func (s *Session) scene() scene {
	return scene{s.display.Bounds(), s.display.Menus(), s.display.Windows()}
}

// spot returns a point at which a click would reach the widget and nothing else.
func (sc scene) spot(w atspi.Widget, window x11.Window) (image.Point, bool) {
	box := w.Bounds.Intersect(sc.screen)
	if !w.Floating {
		box = box.Intersect(window.Bounds)
	}
	if box.Empty() {
		return image.Point{}, false
	}
	for _, eighths := range []image.Point{{4, 4}, {1, 1}, {7, 1}, {1, 7}, {7, 7}} {
		at := box.Min.Add(image.Pt(box.Dx()*eighths.X/8, box.Dy()*eighths.Y/8))
		top, _ := first(sc.windows, func(w x11.Window) bool { return !w.Hidden && at.In(w.Bounds) })
		if w.Floating || top.ID == window.ID && !slices.ContainsFunc(sc.menus, at.In) {
			return at, true
		}
	}
	return image.Point{}, false
}

func rescale(p, from, to image.Point) image.Point {
	scale := func(n, from, to int) int { return int(math.Floor((float64(n) + 0.5) * float64(to) / float64(from))) }
	return image.Pt(scale(p.X, from.X, to.X), scale(p.Y, from.Y, to.Y))
}

func wholeScreen(app string) bool {
	return strings.EqualFold(app, "screen") || strings.EqualFold(app, "desktop")
}
