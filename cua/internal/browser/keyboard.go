package browser

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/cua/internal/keys"
)

// maxKeyByKey is the longest text that is typed a key at a time, as pages that suggest or format need.
const maxKeyByKey = 100

// TypeAtCursor types into whatever has the focus, over its selection.
func (b *Browser) TypeAtCursor(ctx context.Context, text string) (Page, error) {
	return b.act(ctx, action{input: true, debounced: true, byKey: true}, func(ctx context.Context, _ *chrome, t *tab) error {
		return enterText(ctx, t.session, text)
	})
}

// enterText types over the selection.
func enterText(ctx context.Context, s devtools.Session, text string) error {
	if text == "" {
		return pressNamed(ctx, s, "delete")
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

// Press presses a key combination some times on whatever has the focus.
func (b *Browser) Press(ctx context.Context, combo keys.Combo, times int) (Page, error) {
	edits := len([]rune(combo.Key.Name)) == 1 || combo.Key.Name == "Backspace" || combo.Key.Name == "Delete"
	return b.act(ctx, action{input: true, debounced: edits, byKey: true}, func(ctx context.Context, _ *chrome, t *tab) error {
		for range times {
			if err := press(ctx, t.session, combo); err != nil {
				return err
			}
		}
		return nil
	})
}

func pressNamed(ctx context.Context, s devtools.Session, name string) error {
	combo, err := keys.Parse(name)
	if err != nil {
		return err
	}
	return press(ctx, s, combo)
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
