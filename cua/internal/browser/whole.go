package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// This file keeps a part of a field's text from passing for the whole.

// shownValue is how many characters of a field's text a snapshot of the page has, as in outline.js.
const shownValue = 2000

// The ways to a field's whole text, as in partial.js.
const (
	noText   = "none"
	codeText = "code"
	richText = "rich"
)

// A fieldText is what a field holds, and what of that it draws.
type fieldText struct {
	kind, whole, drawn string
	isSecret           bool
	isGuess            bool // whole is only what is drawn, in which tabs and wrapped lines cannot be told
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// textOf reads a field. For a code editor that moves the cursor to its end.
func (t *tab) textOf(ctx context.Context, e element) (fieldText, error) {
	kind, err := ask[string](ctx, e, "kindOfText")
	if err != nil || kind == noText {
		return fieldText{kind: noText}, err
	}
	held, err := ask[value](ctx, e, "valueAt")
	text := fieldText{kind: kind, whole: held.Text, drawn: held.Text, isSecret: held.Secret}
	if err != nil || kind != codeText {
		return text, err
	}
	if _, err := ask[any](ctx, e, "focusField"); err != nil {
		return text, err
	}
	copied, err := t.copyAll(ctx, e)
	if err != nil {
		return text, err
	}
	if copied != "" {
		text.whole = copied
		return text, nil
	}
	if isPart, _ := ask[bool](ctx, e, "isPart"); isPart {
		return text, fmt.Errorf("%s draws only a part of its text, and does not give the rest, so nothing was done", e.name)
	}
	text.isGuess = true
	return text, nil
}

// checkSeen refuses to replace a text of which the model has been shown only a part.
func (t *tab) checkSeen(ctx context.Context, e element) error {
	text, err := t.textOf(ctx, e)
	wasShown := utf8.RuneCountInString(text.drawn) <= shownValue && strings.Contains(squeeze(text.drawn), squeeze(text.whole))
	if err != nil || wasShown || text.isSecret || t.known[e.ref] == squeeze(text.whole) {
		return err
	}
	return fmt.Errorf(`%s holds %d lines, of which only a part was shown, so nothing was done. To change a passage, give it as "old". `+
		"To replace it all, first read it with browser_snapshot and this ref", e.name, strings.Count(text.whole, "\n")+1)
}

// know notes that the model has all of a field's text.
func (t *tab) know(ref Ref, text string) {
	if t.known == nil {
		t.known = map[Ref]string{}
	}
	t.known[ref] = squeeze(text)
}

// wholeFor returns the text of the field that a view is of, or nil if it is of something else.
func (t *tab) wholeFor(ctx context.Context, view View) *string {
	e, err := t.element(view.Ref)
	if err != nil {
		return nil
	}
	if isField, _ := ask[bool](ctx, e, "isField"); !isField {
		return nil
	}
	text, err := t.textOf(ctx, e)
	if err != nil || text.kind == noText || text.isSecret {
		return nil // the outline then says if it has only a part
	}
	return &text.whole
}

// Edit replaces the one place where old stands in a field.
func (b *Browser) Edit(ctx context.Context, ref Ref, old, replacement string) (Page, error) {
	return b.act(ctx, action{input: true, debounced: true}, func(ctx context.Context, c *chrome, t *tab) error {
		e, err := t.element(ref)
		if err != nil {
			return err
		}
		text, err := t.textOf(ctx, e)
		if err != nil {
			return err
		}
		whole := strings.ReplaceAll(text.whole, "\r\n", "\n")
		switch places := strings.Count(whole, old); {
		case text.kind == noText || text.isSecret:
			return fmt.Errorf("%s has no text in which a passage could be changed", e.name)
		case text.isGuess && whole != "":
			return fmt.Errorf(`%s does not give its exact text, so nothing was done; leave "old" out, and give the whole text`, e.name)
		case places == 0:
			return fmt.Errorf(`%s does not hold "old", so nothing was done; browser_snapshot with this ref gives its text`, e.name)
		case places > 1:
			return fmt.Errorf(`%s holds "old" %d times, so nothing was done; give more of the text around it`, e.name, places)
		case text.kind == richText:
			return t.editRich(ctx, e, old, replacement, strings.Replace(whole, old, replacement, 1))
		}
		expected := strings.Replace(whole, old, replacement, 1)
		if err := c.overwrite(ctx, t, e, expected); err != nil || text.kind != codeText {
			return err
		}
		return t.checkExact(ctx, e, expected)
	})
}

// checkExact fails if an editor has laid a pasted text out anew, which would change lines that were not meant.
func (t *tab) checkExact(ctx context.Context, e element, expected string) error {
	held, err := t.textOf(ctx, e)
	if err != nil || strings.ReplaceAll(held.whole, "\r\n", "\n") == strings.ReplaceAll(expected, "\r\n", "\n") {
		return err
	}
	return partialError{fmt.Errorf("%s has the new passage, but changed spaces or line ends too; read it before you save", e.name)}
}

// editRich touches only the passage, so that the rest keeps its format.
func (t *tab) editRich(ctx context.Context, e element, old, replacement, expected string) error {
	selected, err := ask[struct{ Places int }](ctx, e, "selectText", old)
	if err != nil {
		return err
	}
	if selected.Places > 1 {
		return errors.New(`"old" stands there in several spellings, so nothing was done; give more of the text around it`)
	}
	e.awaitDrawing(ctx)
	if err := t.paste(ctx, e, strings.TrimSpace(replacement)); err != nil { // the selection has no space at its ends either
		return err
	}
	return t.awaitText(ctx, e, expected)
}
