package atspi

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/mcps/mcps/internal/text/near"
)

// maxValue is how many characters of a field are read.
const maxValue = 2000

// A State is a set of AT-SPI's states.
type State uint64

// The states that matter here.
const (
	Checked    State = 1 << 4
	Editable   State = 1 << 7
	Expanded   State = 1 << 10
	Focused    State = 1 << 12
	Pressed    State = 1 << 20
	Selectable State = 1 << 22
	Selected   State = 1 << 23
	Sensitive  State = 1 << 24
	Showing    State = 1 << 25
)

// A Widget is a part of a window.
type Widget struct {
	Ref
	Role, Label, Value string
	Caption            string // the first text inside it
	State              State
	Bounds             image.Rectangle // on the screen
	Floating           bool            // in a menu or another popup
}

// Name is what a person would call the widget.
func (w Widget) Name() string { return cmp.Or(w.Label, w.Caption) }

// Is reports whether the widget has any of the states.
func (w Widget) Is(s State) bool { return w.State&s != 0 }

// Disabled reports whether the widget ignores input.
func (w Widget) Disabled() bool { return !w.Is(Sensitive) }

// TakesText reports whether the widget can be typed into.
func (w Widget) TakesText() bool {
	return w.Role == "terminal" ||
		w.Is(Editable) && w.hasRole("text", "entry", "password text", "spin button", "combo box", "text box", "section", "document text")
}

// Toggles reports whether the widget is either on or off.
func (w Widget) Toggles() bool {
	return w.hasRole("check box", "radio button", "toggle button", "switch", "check menu item", "radio menu item")
}

// Interactive reports whether the widget is for clicking or typing. It goes by role, since Chromium gives everything an action.
func (w Widget) Interactive() bool {
	return w.TakesText() || w.Toggles() || w.Label != "" && w.hasRole("table cell", "menu") ||
		w.hasRole("push button", "button", "push button menu", "menu item", "combo box", "link", "page tab", "slider", "spin button",
			"list item", "tree item", "table column header", "text", "entry") ||
		w.Role == "icon" && w.Is(Selectable) // as a file is
}

func (w Widget) hasRole(roles ...string) bool { return slices.Contains(roles, w.Role) }

// Read returns a widget as it is now. One that has gone, or is not showing, has no role.
func (b *Bus) Read(ctx context.Context, r Ref) Widget {
	words := append(get[[]uint32](ctx, b, r, "Accessible.GetState"), 0, 0)
	w := Widget{Ref: r, State: State(words[0]) | State(words[1])<<32}
	if !w.Is(Showing) {
		return w
	}
	w.Role = get[string](ctx, b, r, "Accessible.GetRoleName")
	if w.hasRole("filler", "panel", "scroll bar", "separator") {
		return w
	}
	box := get[struct{ X, Y, Width, Height int32 }](ctx, b, r, "Component.GetExtents", uint32(0))
	w.Bounds = image.Rect(0, 0, int(box.Width), int(box.Height)).Add(image.Pt(int(box.X), int(box.Y)))
	w.Label = b.name(ctx, r)
	if w.Label == "" && w.Interactive() {
		w.Label = cmp.Or(b.caption(ctx, r), property[string](ctx, b, r, "Accessible", "Description"))
	}
	switch {
	case w.Role == "password text":
	case w.Role == "terminal":
		screen := []rune(strings.TrimSpace(get[string](ctx, b, r, "Text.GetText", int32(0), int32(-1))))
		w.Value = string(screen[max(0, len(screen)-maxValue):])
	case w.TakesText() || w.hasRole("text", "entry"):
		length := property[int32](ctx, b, r, "Text", "CharacterCount")
		w.Value = get[string](ctx, b, r, "Text.GetText", int32(0), min(length, maxValue))
		if length > maxValue {
			w.Value += "…"
		}
	case w.Role == "slider":
		w.Value = strconv.FormatFloat(b.number(ctx, r), 'g', 6, 64)
	}
	return w
}

func (b *Bus) name(ctx context.Context, r Ref) string {
	return strings.TrimSpace(property[string](ctx, b, r, "Accessible", "Name"))
}

func (b *Bus) number(ctx context.Context, r Ref) float64 {
	return property[float64](ctx, b, r, "Value", "CurrentValue")
}

// caption returns the text of the label that stands for a widget.
func (b *Bus) caption(ctx context.Context, r Ref) string {
	const labelledBy = 2
	type relation struct {
		Kind    uint32
		Targets []Ref
	}
	for _, rel := range get[[]relation](ctx, b, r, "Accessible.GetRelationSet") {
		if rel.Kind == labelledBy && len(rel.Targets) > 0 {
			return b.name(ctx, rel.Targets[0])
		}
	}
	return ""
}

// Text returns the whole of a field.
func (b *Bus) Text(ctx context.Context, r Ref) string {
	return get[string](ctx, b, r, "Text.GetText", int32(0), int32(-1))
}

// SetText replaces a field's content, and reports whether its toolkit can.
func (b *Bus) SetText(ctx context.Context, r Ref, text string) bool {
	return get[bool](ctx, b, r, "EditableText.SetTextContents", text)
}

// CaretToEnd moves a field's cursor, where its toolkit can.
func (b *Bus) CaretToEnd(ctx context.Context, r Ref) {
	get[bool](ctx, b, r, "Text.SetCaretOffset", property[int32](ctx, b, r, "Text", "CharacterCount"))
}

// SetNumber moves a slider or a spin button.
func (b *Bus) SetNumber(ctx context.Context, r Ref, text string) error {
	low := property[float64](ctx, b, r, "Value", "MinimumValue")
	high := property[float64](ctx, b, r, "Value", "MaximumValue")
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(n >= low && n <= high) {
		return fmt.Errorf(`"value" must be a number from %g to %g`, low, high)
	}
	return b.ask(ctx, r, "org.freedesktop.DBus.Properties.Set", prefix+"Value", "CurrentValue", dbus.MakeVariant(n)).Err
}

// Choose picks an item of a combo box by its text.
func (b *Bus) Choose(ctx context.Context, r Ref, text string) error {
	var names []string
	for _, menu := range b.children(ctx, r) {
		for i, item := range b.children(ctx, menu) {
			name := b.name(ctx, item)
			if strings.EqualFold(name, strings.TrimSpace(text)) {
				if get[bool](ctx, b, r, "Selection.SelectChild", int32(i)) || get[bool](ctx, b, item, "Action.DoAction", int32(0)) {
					return nil
				}
				return fmt.Errorf("the app did not take %q; click the box, then the item", name)
			}
			names = append(names, name)
		}
	}
	if len(names) > 20 {
		return fmt.Errorf(
			"the box has no item %.80q; click it to see all %d. The closest are %q",
			text,
			len(names),
			near.Names(text, names, 20),
		)
	}
	return fmt.Errorf("the box has no item %.80q; it has %q", text, names)
}
