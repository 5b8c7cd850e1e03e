package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/cua/internal/keys"
)

// maxKeyByKey is the longest text that is typed a key at a time, as pages that suggest or format need.
const maxKeyByKey = 100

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

// onElement is act for an element of the latest snapshot.
func (b *Browser) onElement(ctx context.Context, ref Ref, do func(context.Context, *chrome, *tab, *frame) error) (Page, error) {
	return b.act(ctx, func(ctx context.Context, c *chrome, t *tab) error {
		f := t.refs[int(ref)]
		if f == nil {
			return fmt.Errorf("%s is not in the latest snapshot; call browser_snapshot for the refs", ref)
		}
		err := do(ctx, c, t, f)
		if reason, refused := errors.AsType[refusal](err); refused {
			return fmt.Errorf("%s %w", ref, reason)
		}
		if replaced(err) {
			return fmt.Errorf("%s was on a page that has gone; call browser_snapshot for the refs", ref)
		}
		return err
	})
}

type point struct{ X, Y float64 }

// Click clicks an element with the mouse.
func (b *Browser) Click(ctx context.Context, ref Ref) (Page, error) {
	return b.onElement(ctx, ref, func(ctx context.Context, _ *chrome, t *tab, f *frame) error {
		at, err := locate(ctx, f, ref)
		if err != nil || at == nil {
			return err
		}
		for _, event := range []input.DispatchMouseEventParams{
			{Type: input.DispatchMouseEventTypeMouseMoved},
			{Type: input.DispatchMouseEventTypeMousePressed, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1},
			{Type: input.DispatchMouseEventTypeMouseReleased, Button: input.MouseButtonLeft, ClickCount: 1},
		} {
			event.X, event.Y = at.X, at.Y
			if err := devtools.Do(ctx, t.session, input.DispatchMouseEvent, event); err != nil {
				return err
			}
		}
		return nil
	})
}

// locate brings an element into view and returns a point of the viewport at which
// it is on top. It returns nil for an option of a select, which it has chosen.
func locate(ctx context.Context, f *frame, ref Ref) (*point, error) {
	var at *point
	var err error
	// What covers it may be fading, and a scroll takes a frame to reach other processes.
	last := point{-1, -1}
	for try := range 8 {
		at, err = run[*point](ctx, f, "aim", ref, try > 0 && err != nil)
		top := f
		for ; top.parent != nil; top = top.parent {
			if err == nil && at != nil {
				at, err = run[*point](ctx, top.parent, "through", top.holder, at)
			}
		}
		steady := err == nil && (at == nil || *at == last)
		hopeless := err != nil && !strings.Contains(err.Error(), "is covered")
		if steady || hopeless {
			break
		}
		if err == nil {
			last = *at
		}
		drawing, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
		_, _ = run[any](drawing, top, "drawn") // a hidden window draws nothing
		cancel()
	}
	return at, err
}

// Type replaces the content of a field.
func (b *Browser) Type(ctx context.Context, ref Ref, text string) (Page, error) {
	return b.onElement(ctx, ref, func(ctx context.Context, c *chrome, t *tab, f *frame) error {
		needsKeys, err := run[bool](ctx, f, "prepare", ref, text)
		if err != nil || !needsKeys {
			return err
		}
		if err := enterText(ctx, t.session, text); errors.Is(err, errInterrupted) {
			c.update(func() { c.note("The typing was interrupted, so check the field.") })
			return err
		} else if err != nil {
			return err
		}
		check, stop := c.until(ctx, func() bool { return t.awaited != "" })
		defer stop()
		if held, err := run[string](check, f, "valueAt", ref); err == nil && !slices.Equal(strings.Fields(held), strings.Fields(text)) {
			c.update(func() { c.note("%s does not hold exactly what was typed; check its value.", ref) })
		}
		return nil
	})
}

// enterText types over the selection.
func enterText(ctx context.Context, s devtools.Session, text string) error {
	if text == "" {
		combo, _ := keys.Parse("delete")
		return press(ctx, s, combo)
	}
	if len(text) > maxKeyByKey || strings.ContainsFunc(text, func(r rune) bool { return r > 0xffff || unicode.IsControl(r) }) {
		return devtools.Do(ctx, s, input.InsertText, input.InsertTextParams{Text: text})
	}
	for _, r := range text {
		if err := press(ctx, s, keys.Combo{Key: keys.Char(r)}); err != nil {
			return err
		}
	}
	return nil
}

// Press presses a key combination on whatever has the focus.
func (b *Browser) Press(ctx context.Context, combo keys.Combo) (Page, error) {
	return b.act(ctx, func(ctx context.Context, _ *chrome, t *tab) error { return press(ctx, t.session, combo) })
}

func press(ctx context.Context, s devtools.Session, combo keys.Combo) error {
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Modifiers: int64(combo.Modifiers),
		Key: combo.Key.Name, Code: combo.Key.Name, WindowsVirtualKeyCode: combo.Key.Virtual,
	}
	if name := []rune(combo.Key.Name); len(name) == 1 {
		event.Key = cmp.Or(combo.Text(), combo.Key.Name)
		event.Code = ""
		if known := kb.Keys[name[0]]; known != nil {
			event.Code, event.WindowsVirtualKeyCode = known.Code, known.Windows
		}
	}
	event.Text = strings.NewReplacer("\n", "\r", "\t", "").Replace(combo.Text())
	if err := devtools.Do(ctx, s, input.DispatchKeyEvent, event); err != nil {
		return err
	}
	event.Type = input.DispatchKeyEventTypeKeyUp
	event.Text = ""
	return devtools.Do(ctx, s, input.DispatchKeyEvent, event)
}

// Select chooses options of a select by their text or value.
func (b *Browser) Select(ctx context.Context, ref Ref, options []string) (Page, error) {
	return b.onElement(ctx, ref, func(ctx context.Context, _ *chrome, _ *tab, f *frame) error {
		_, err := run[any](ctx, f, "choose", ref, options)
		return err
	})
}

// Scroll moves the page, or its main scrolling part, by most of a screen: up by -1, down by 1.
func (b *Browser) Scroll(ctx context.Context, direction int) (Page, error) {
	return b.act(ctx, func(ctx context.Context, c *chrome, t *tab) error {
		top, err := enter(ctx, t.session, t.id)
		if err != nil {
			return err
		}
		position, err := run[string](ctx, top, "scrollPage", direction)
		if err == nil {
			c.update(func() { c.note("%s", position) })
		}
		return err
	})
}
