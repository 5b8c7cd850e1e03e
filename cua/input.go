package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/cua/internal/keys"
	"github.com/mcps/mcps/cua/internal/x11"
)

// errCaptureFirst answers a first click that names no place with a capture.
var errCaptureFirst = errors.New(`nothing was done; repeat the action with an "element" or a "coordinate" from this capture`)

type gesture func(context.Context, *desktop.Session) error

// input checks an action of the mouse or the keyboard before the display is touched.
func (c *cua) input(args computerArgs) (action, error) {
	held, err := keys.ParseModifiers(args.Modifiers)
	if err != nil {
		return nil, err
	}
	var do gesture
	switch args.Action {
	case "type", "key", "set_value":
		do, err = c.keyboard(args, held)
		if err != nil {
			return nil, err
		}
	default:
		do = args.mouse(held)
		if do == nil {
			return args.missingPlace, nil
		}
	}
	return func(ctx context.Context, s *desktop.Session) (string, error) {
		if err := s.Aim(ctx, args.App); err != nil {
			return "", err
		}
		if err := do(ctx, s); err != nil {
			return "", err
		}
		if args.Action == "scroll" && args.Amount > maxTicks {
			return fmt.Sprintf("scroll ok, by %d ticks, the most in one call; call again to go further", maxTicks), nil
		}
		return args.Action + " ok", nil
	}, nil
}

func (a computerArgs) place() desktop.Place {
	return desktop.Place{Element: a.Element, Coordinate: a.Coordinate}
}

// mouse returns nil if the action lacks a place.
func (a computerArgs) mouse(held keys.Modifiers) gesture {
	buttons := map[string]x11.Button{
		"left":         x11.Left,
		"right":        x11.Right,
		"middle":       x11.Middle,
		"right_click":  x11.Right,
		"middle_click": x11.Middle,
	}
	button := cmp.Or(buttons[a.Button], buttons[a.Action], x11.Left)
	times := 1
	switch a.Action {
	case "drag":
		from := desktop.Place{Element: a.FromElement, Coordinate: a.FromCoordinate}
		to := desktop.Place{Element: a.ToElement, Coordinate: a.ToCoordinate}
		if !from.Given() || !to.Given() {
			return nil
		}
		return func(ctx context.Context, s *desktop.Session) error { return s.Drag(ctx, from, to, button, held) }
	case "scroll":
		button = map[string]x11.Button{"up": x11.WheelUp, "down": x11.WheelDown, "left": x11.WheelLeft, "right": x11.WheelRight}[a.Direction]
		times = min(max(a.Amount, 1), maxTicks)
	case "double_click":
		times = 2
	case "hover":
		times = 0
	}
	if a.Action != "scroll" && !a.place().Given() {
		return nil
	}
	return func(ctx context.Context, s *desktop.Session) error {
		return s.Click(ctx, a.place(), button, times, held)
	}
}

func (a computerArgs) missingPlace(_ context.Context, s *desktop.Session) (string, error) {
	switch {
	case !s.HasCaptured():
		return "", errCaptureFirst
	case a.Action == "drag":
		return "", errors.New(`drag needs "from_element" or "from_coordinate", and "to_element" or "to_coordinate"`)
	}
	return "", fmt.Errorf(`%s needs an "element" or a "coordinate"`, a.Action)
}

func (c *cua) keyboard(a computerArgs, held keys.Modifiers) (gesture, error) {
	switch a.Action {
	case "key":
		combo, err := keys.Parse(cmp.Or(a.Keys, a.Text))
		if err != nil {
			return nil, fmt.Errorf(`"keys": %w`, err)
		}
		combo.Modifiers |= held
		return func(ctx context.Context, s *desktop.Session) error { return s.Press(ctx, combo) }, c.guard.Press(combo)
	case "type":
		if a.Text == "" {
			return nil, errors.New(`type needs "text"`)
		}
		place := a.place()
		if slices.Equal(place.Coordinate, []int{0, 0}) { // filler: no field is there
			place.Coordinate = nil
		}
		return func(ctx context.Context, s *desktop.Session) error { return s.Type(ctx, place, a.Text) }, c.guard.Type(a.Text)
	}
	value := a.Text
	if a.Value != nil {
		value = cmp.Or(*a.Value, a.Text)
	}
	if err := c.guard.Fill(value); err != nil {
		return nil, err
	}
	if a.Element == 0 || a.Value == nil && value == "" {
		return nil, errors.New(`set_value needs an "element" and a "value"`)
	}
	return func(ctx context.Context, s *desktop.Session) error { return s.SetValue(ctx, a.Element, value) }, nil
}
