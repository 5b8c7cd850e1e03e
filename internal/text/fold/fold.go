// Package fold makes names comparable however people type them.
package fold

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Text removes the differences of letter case, accents and punctuation. It leaves
// words with one space between them.
func Text(s string) string {
	var folded strings.Builder
	for _, r := range norm.NFD.String(strings.ToLower(s)) {
		switch {
		case unicode.Is(unicode.Mn, r), strings.ContainsRune(".'’", r):
		case r == '&':
			folded.WriteString(" and ")
		case unicode.IsLetter(r), unicode.IsDigit(r):
			folded.WriteString(plain(r))
		default:
			folded.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(folded.String()), " ")
}

// Letters spells in ASCII the lower-case Latin letters that have no accent to remove, such as ß and ø.
func Letters(s string) string {
	var spelt strings.Builder
	for _, r := range s {
		spelt.WriteString(plain(r))
	}
	return spelt.String()
}

// plain spells the letters whose accent Unicode does not separate.
func plain(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	case 'þ':
		return "th"
	case 'ħ':
		return "h"
	case 'ı':
		return "i"
	}
	return string(r)
}
