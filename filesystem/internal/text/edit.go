package text

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// MaxSize is the largest document, in bytes.
const MaxSize = 64 << 20

var errTooLarge = fmt.Errorf("the file would grow past %d MiB", MaxSize>>20)

// Mend returns old and replacement as they were meant, if the document shows
// that they were sent with a slip. note is for a repair that rests on a guess.
func (d *Document) Mend(old, replacement string) (mendedOld, mendedNew, note string) {
	if d.Count(old) > 0 {
		if n := FindNumbering(replacement); n.Mostly() && n.Bare != "" && FindNumbering(d.shown).Numbered == 0 {
			return old, n.Bare, `read's line numbers were taken out of "new".`
		}
		if FindUnpadded(replacement).Mostly() && FindUnpadded(d.shown).Numbered == 0 {
			return old, replacement, `"new" seems to have read's line numbers, and was stored with them; undo takes that back.`
		}
		return old, replacement, ""
	}
	if bare, numbered := withoutNumbers(old); numbered {
		replacement, _ = withoutNumbers(replacement)
		return bare, replacement, ""
	}
	if LooksEscaped(old) && d.Count(Unescape(old)) > 0 {
		if !strings.Contains(replacement, "\n") {
			replacement = Unescape(replacement)
		}
		return Unescape(old), replacement, `The text was escaped twice, so each \n in it was taken as a line break.`
	}
	return old, replacement, ""
}

// Count returns how often the document shows a text.
func (d *Document) Count(old string) int {
	if old == "" {
		return 0
	}
	return strings.Count(d.shown, strings.ReplaceAll(old, "\r\n", "\n"))
}

// Edit replaces the one occurrence of old, or all of them, and returns how many
// it replaced. It takes text as read shows it.
func (d *Document) Edit(old, replacement string, all bool) (int, error) {
	if old == "" {
		return 0, errors.New(`"old" must not be empty; to add text, give a neighbouring line as "old" and repeat it in "new"`)
	}
	// Whoever spells out a carriage return means the stored bytes.
	verbatim := strings.Contains(old, "\r") && strings.Contains(d.stored, old)
	within := d.stored
	if !verbatim {
		within = d.shown
		old = strings.ReplaceAll(old, "\r\n", "\n")
	}
	first := strings.Index(within, old)
	count := strings.Count(within, old)
	switch {
	case count == 0:
		return 0, d.explainMiss(old, replacement)
	case !all && strings.Contains(within[first+1:], old):
		return 0, ambiguity(within, old, count)
	case len(within)+count*(len(replacement)-len(old)) > MaxSize:
		return 0, errTooLarge
	case verbatim:
		d.set(strings.ReplaceAll(d.stored, old, replacement))
		return count, nil
	}
	return count, d.Replace(func(yield func(Replacement) bool) {
		from := 0
		for range count {
			start := from + strings.Index(within[from:], old)
			from = start + len(old)
			if !yield(Replacement{start, from, replacement}) {
				return
			}
		}
	})
}

// WordAround returns the first longer word that a word is a part of, as "should" is for "ld", or "".
func (d *Document) WordAround(part string) string {
	isGap := func(r rune) bool { return !IsWord(r) }
	if part == "" || strings.ContainsFunc(part, isGap) {
		return ""
	}
	for word := range strings.FieldsFuncSeq(d.shown, isGap) {
		if word != part && strings.Contains(word, part) {
			return word
		}
	}
	return ""
}

// IsWord reports whether a character can be part of a word or a name.
func IsWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

func ambiguity(within, old string, count int) error {
	var lines []string
	for from := 0; len(lines) < 5; {
		at := strings.Index(within[from:], old)
		if at < 0 {
			break
		}
		from += at + 1
		lines = append(lines, strconv.Itoa(lineAt(within, from-1)))
	}
	if count > len(lines) {
		lines = append(lines, "…")
	}
	count = max(count, 2) // occurrences that overlap were counted as one
	return fmt.Errorf(`"old" occurs %d times, at lines %s; add neighbouring text to pick one, or set "all"`, count, strings.Join(lines, ", "))
}

// lineAt returns the number, from 1, of the line that holds a position.
func lineAt(s string, position int) int { return 1 + strings.Count(s[:position], "\n") }
