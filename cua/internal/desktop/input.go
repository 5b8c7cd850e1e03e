package desktop

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/cua/internal/atspi"
	"github.com/mcps/mcps/cua/internal/keys"
	"github.com/mcps/mcps/cua/internal/poll"
	"github.com/mcps/mcps/cua/internal/x11"
	"github.com/mcps/mcps/internal/mcp/settings"
)

// reactionTime is how long a widget has to show the effect of input.
const reactionTime = 4 * time.Second

// Click presses a button, or turns the wheel, some times; with none it only moves the pointer.
// With no place it does so in the middle of the capture.
func (s *Session) Click(ctx context.Context, p Place, button x11.Button, times int, held keys.Modifiers) error {
	if !p.Given() {
		p.Coordinate = []int{s.view.size.X / 2, s.view.size.Y / 2}
	}
	at, err := s.locate(ctx, p)
	if err != nil {
		return err
	}
	return s.finish(ctx, s.display.Holding(held, func() { s.display.Click(at, button, times) }))
}

// Drag drags from one place to another.
func (s *Session) Drag(ctx context.Context, from, to Place, button x11.Button, held keys.Modifiers) error {
	start, err := s.locate(ctx, from)
	if err != nil {
		return err
	}
	end, err := s.locate(ctx, to)
	if err != nil {
		return err
	}
	return s.finish(ctx, s.display.Holding(held, func() { s.display.Drag(start, end, button) }))
}

// Press presses a key combination in the captured app.
func (s *Session) Press(ctx context.Context, combo keys.Combo) error {
	if err := s.front(ctx); err != nil {
		return err
	}
	return s.finish(ctx, s.display.Press(ctx, combo))
}

// Type types into an element or, with none, at the cursor, after a click on any coordinate.
func (s *Session) Type(ctx context.Context, p Place, text string) error {
	var err error
	switch {
	case p.Element != 0:
		err = s.enter(ctx, p.Element)
	case p.Given():
		err = s.Click(ctx, p, x11.Left, 1, 0)
	default:
		err = s.front(ctx)
	}
	if err != nil {
		return err
	}
	return s.finish(ctx, s.display.Type(ctx, text))
}

// enter puts the cursor at the end of a text field, unless it is in that field already.
func (s *Session) enter(ctx context.Context, index int) error {
	e, at, err := s.element(ctx, index)
	switch {
	case err != nil:
		return err
	case !e.TakesText():
		return fmt.Errorf("element %d is a %s, which takes no text", index, e.Role)
	}
	// Chromium can show both its address bar and a page's field as focused.
	alsoFocused := func(other Element) bool {
		return other.Index != index && other.TakesText() && s.bus.Read(ctx, other.Ref).Is(atspi.Focused)
	}
	if e.Is(atspi.Focused) && s.display.Active() == e.window.ID && !slices.ContainsFunc(s.view.elements, alsoFocused) {
		return nil
	}
	if !s.clickUntil(ctx, e, at, func(w atspi.Widget) bool { return w.Is(atspi.Focused) }) {
		return fmt.Errorf("element %d did not take the focus, so nothing was typed; capture again", index)
	}
	s.bus.CaretToEnd(ctx, e.Ref)
	return nil
}

func (s *Session) clickUntil(ctx context.Context, e Element, at image.Point, done func(atspi.Widget) bool) bool {
	s.display.Click(at, x11.Left, 1)
	s.display.Settle(ctx)
	s.changed = true
	return poll.Until(ctx, reactionTime, func() bool { return done(s.bus.Read(ctx, e.Ref)) })
}

// SetValue sets a text field, a number, a combo box or a check box.
func (s *Session) SetValue(ctx context.Context, index int, value string) error {
	e, at, err := s.element(ctx, index)
	switch {
	case err != nil:
		return err
	case e.Role == "slider" || e.Role == "spin button":
		err = s.bus.SetNumber(ctx, e.Ref, value)
	case e.TakesText() && e.Role != "terminal":
		err = s.replaceText(ctx, e, value)
	case e.Role == "combo box":
		err = s.bus.Choose(ctx, e.Ref, value)
	case e.Toggles():
		on, ok := settings.ParseBool(value)
		if !ok {
			return fmt.Errorf(`"value" must be true or false for a %s`, e.Role)
		}
		isSet := func(w atspi.Widget) bool { return w.Is(atspi.Checked|atspi.Pressed) == on }
		if !isSet(e.Widget) && !s.clickUntil(ctx, e, at, isSet) {
			return fmt.Errorf("element %d did not change when it was clicked", index)
		}
	default:
		return fmt.Errorf("element %d is a %s, which has no value to set; use click or type", index, e.Role)
	}
	return s.finish(ctx, err)
}

func (s *Session) replaceText(ctx context.Context, e Element, text string) error {
	if !s.bus.SetText(ctx, e.Ref, text) { // as in Chromium
		if err := s.clear(ctx, e); err != nil {
			return err
		}
		if err := s.display.Type(ctx, text); err != nil {
			return err
		}
	}
	var held string
	arrived := func() bool {
		held = s.bus.Text(ctx, e.Ref)
		return strings.TrimSpace(held) == strings.TrimSpace(text)
	}
	if e.Role != "password text" && !poll.Until(ctx, reactionTime, arrived) {
		return fmt.Errorf("the app changed or refused the value; element %d now holds %.200q", e.Index, held)
	}
	return nil
}

// clear empties a field by keys.
func (s *Session) clear(ctx context.Context, e Element) error {
	if err := s.enter(ctx, e.Index); err != nil {
		return err
	}
	for _, name := range []string{"ctrl+a", "backspace"} {
		combo, _ := keys.Parse(name)
		if err := s.display.Press(ctx, combo); err != nil {
			return err
		}
	}
	return nil
}

// finish waits for input to arrive.
func (s *Session) finish(ctx context.Context, err error) error {
	s.changed = true
	if err != nil {
		return err
	}
	s.display.Settle(ctx) // a busy app gets the input later
	return s.display.Sync()
}
