// Package clip measures text as a result holds it, and cuts it to fit.
package clip

import (
	"fmt"
	"unicode/utf8"
)

// A Limit is the most characters that the text of a result may have.
type Limit int

// Room is how many characters of JSON a result's main field may take, leaving
// some for the small fields around it.
func (l Limit) Room() int { return int(l) - min(1000, int(l)*2/5) }

// Head returns the longest start of s that takes at most room characters inside a JSON string.
func Head(s string, room int) string {
	for i := 0; i < len(s); {
		r, width := utf8.DecodeRuneInString(s[i:])
		room -= escapedSize(r, width)
		if room < 0 {
			return s[:i]
		}
		i += width
	}
	return s
}

// Tail returns the longest end of s that takes at most room characters inside a JSON string.
func Tail(s string, room int) string {
	for i := len(s); i > 0; {
		r, width := utf8.DecodeLastRuneInString(s[:i])
		room -= escapedSize(r, width)
		if room < 0 {
			return s[i:]
		}
		i -= width
	}
	return s
}

// Size is the number of characters that s takes inside a JSON string.
func Size(s string) int {
	size := 0
	for i := 0; i < len(s); {
		r, width := utf8.DecodeRuneInString(s[i:])
		size += escapedSize(r, width)
		i += width
	}
	return size
}

func escapedSize(r rune, width int) int {
	switch r {
	case '"', '\\', '\n', '\r', '\t', '\b', '\f':
		return len(`\n`)
	}
	if r < ' ' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError && width == 1 {
		return len(`\u0000`)
	}
	return 1
}

// Abbreviate returns s, or its first n characters and an ellipsis.
func Abbreviate(s string, n int) string {
	if end := Offset(s, n); end < len(s) {
		return s[:end] + "…"
	}
	return s
}

// Middle returns s in at most length characters, keeping its start and end
// and saying how much is missing between them.
func Middle(s string, length int) string { return MiddleCounted(s, utf8.RuneCountInString(s), length) }

// MiddleCounted is Middle for a text that is known to have total characters.
func MiddleCounted(s string, total, length int) string {
	if total <= length {
		return s
	}
	const format = "[… %d characters cut …]"
	kept := max(0, length-utf8.RuneCountInString(fmt.Sprintf(format, total)))
	tail := Aside.Of(kept)
	tailStart := len(s)
	for range tail {
		_, width := utf8.DecodeLastRuneInString(s[:tailStart])
		tailStart -= width
	}
	return s[:Offset(s, kept-tail)] + fmt.Sprintf(format, total-kept) + s[tailStart:]
}

// Offset returns the index in s of its nth character, or len(s).
func Offset(s string, n int) int {
	for i := range s {
		if n == 0 {
			return i
		}
		n--
	}
	return len(s)
}
