package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/cua/internal/poll"
	"github.com/mcps/mcps/internal/text/clip"
)

// editorTime is how long an editor has to take in a text.
const editorTime = 2 * time.Second

// A Field is an element and what it is to hold: a text, an option's text, or true or false.
type Field struct {
	Ref  Ref
	Text string
}

// Fill replaces the content of each field in turn, and stops at the first that fails.
func (b *Browser) Fill(ctx context.Context, fields []Field) (Page, error) {
	return b.act(ctx, action{input: true, debounced: true}, func(ctx context.Context, c *chrome, t *tab) error {
		elements := make([]element, len(fields))
		for i, field := range fields {
			var err error
			elements[i], err = t.element(field.Ref)
			if err != nil {
				return err
			}
		}
		// Typing can lead to another page, and until that answers nothing can be checked.
		ctx, stop := c.until(ctx, func() bool { return t.awaited != "" })
		defer stop()
		for i, field := range fields {
			err := c.fill(ctx, t, elements[i], field.Text)
			switch {
			case errors.Is(err, errInterrupted):
				c.update(func() { c.note("The typing was interrupted at %s, so check that field and any after it.", field.Ref) })
				return err
			case err != nil && len(fields) > 1:
				return partialError{fmt.Errorf("%w. Filling stopped there, with %d of %d fields done", err, i, len(fields))}
			case err != nil:
				return err
			}
		}
		return nil
	})
}

func (c *chrome) fill(ctx context.Context, t *tab, e element, text string) error {
	if err := t.checkSeen(ctx, e); err != nil {
		return err
	}
	err := c.overwrite(ctx, t, e, text)
	if err == nil {
		t.know(e.ref, text)
	}
	return err
}

func (c *chrome) overwrite(ctx context.Context, t *tab, e element, text string) error {
	next, err := ask[string](ctx, e, "prepare", text)
	switch {
	case err != nil:
		return err
	case next == "click":
		return t.toggle(ctx, e, strings.EqualFold(text, "true"))
	case next == "slider":
		return t.slide(ctx, e, text)
	case next == "editor":
		return t.replaceInEditor(ctx, e, text)
	case next == "keys":
		return c.replaceInField(ctx, t, e, text)
	}
	return nil
}

func (t *tab) toggle(ctx context.Context, e element, on bool) error {
	if err := t.click(ctx, Place{Ref: e.ref}, Click{}); err != nil {
		return err
	}
	e.awaitDrawing(ctx)
	if checked, err := ask[bool](ctx, e, "isChecked"); err == nil && checked != on {
		return fmt.Errorf("%s did not change when it was clicked", e.name)
	}
	return context.Cause(ctx)
}

type value struct {
	Text   string
	Secret bool
}

func (v value) String() string {
	if v.Secret {
		return "something else"
	}
	return fmt.Sprintf("%q", clip.Middle(v.Text, 200))
}

func (c *chrome) replaceInField(ctx context.Context, t *tab, e element, text string) error {
	before, err := ask[value](ctx, e, "valueAt")
	if err != nil {
		return err
	}
	if err := enterText(ctx, t.session, text); err != nil {
		return err
	}
	// A field that has gone by now has taken its text, as a last digit of a code does.
	held, err := ask[value](ctx, e, "valueAt")
	if err != nil || sameWords(held.Text, text) {
		return context.Cause(ctx)
	}
	// One that stays empty may still have passed the keys on, as a terminal's does.
	if held == before {
		reacted, err := run[bool](ctx, e.frame, "hasReacted")
		if err == nil && (!reacted || before.Text != "") {
			return fmt.Errorf("%s did not take the text, and still holds %s", e.name, held)
		}
	}
	c.update(func() { c.note("%s does not hold exactly what was typed, but %s.", e.name, held) })
	return nil
}

// replaceInEditor does as a person would, since an editor keeps a text and a selection of its own that the page's do not reach.
func (t *tab) replaceInEditor(ctx context.Context, e element, text string) error {
	if err := t.selectAll(ctx, e); err != nil {
		return err
	}
	if err := t.paste(ctx, e, text); err != nil {
		return err
	}
	return t.awaitText(ctx, e, text)
}

func (t *tab) awaitText(ctx context.Context, e element, text string) error {
	var held value
	var err error
	arrived := poll.Until(ctx, editorTime, func() bool {
		held, err = t.readEditor(ctx, e, text)
		return err != nil || sameWords(held.Text, text)
	})
	if arrived || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return fmt.Errorf("%s does not hold the text after typing, but %s", e.name, held)
}

// readEditor returns what an editor shows or, if that is not the expected text, what it copies, which includes the lines out of view.
func (t *tab) readEditor(ctx context.Context, e element, expected string) (value, error) {
	e.awaitDrawing(ctx)
	held, err := ask[value](ctx, e, "valueAt")
	if err != nil || sameWords(held.Text, expected) {
		return held, err
	}
	copied, err := t.copyAll(ctx, e)
	held.Text = cmp.Or(copied, held.Text)
	return held, err
}

// copyAll leaves nothing selected, since the next key would replace it.
func (t *tab) copyAll(ctx context.Context, e element) (string, error) {
	if err := t.selectAll(ctx, e); err != nil {
		return "", err
	}
	copied, err := run[string](ctx, e.frame, "copy")
	if err != nil {
		return "", err
	}
	return copied, pressNamed(ctx, t.session, "ctrl+End")
}

func (t *tab) selectAll(ctx context.Context, e element) error {
	e.awaitDrawing(ctx) // an editor restores its own selection when it gets the focus
	err := pressNamed(ctx, t.session, "ctrl+a")
	e.awaitDrawing(ctx)
	return err
}

func (t *tab) paste(ctx context.Context, e element, text string) error {
	if text == "" {
		return pressNamed(ctx, t.session, "backspace")
	}
	taken, err := run[bool](ctx, e.frame, "paste", text)
	if err != nil || taken {
		return err
	}
	return devtools.Do(ctx, t.session, input.InsertText, input.InsertTextParams{Text: text})
}

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// Select chooses options of a select by their text or value.
func (b *Browser) Select(ctx context.Context, ref Ref, options []string) (Page, error) {
	return b.act(ctx, action{input: true}, func(ctx context.Context, _ *chrome, t *tab) error {
		e, err := t.element(ref)
		if err != nil {
			return err
		}
		_, err = ask[any](ctx, e, "choose", options)
		return err
	})
}
