// Package invisible removes the characters that a model reads but a person does not see.
package invisible

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// flag matches those of England, Scotland and Wales, the only use of tag characters that is shown.
var flag = regexp.MustCompile(`^\x{1F3F4}\x{E0067}\x{E0062}` +
	`(\x{E0065}\x{E006E}\x{E0067}|\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F}`)

// Remove returns a text without them. Those that shape an emoji or a script stay, where they can have that effect.
func Remove(text string) string {
	if !strings.ContainsFunc(text, isInvisible) {
		return text
	}
	var out strings.Builder
	previous := ' '
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\U0001F3F4' {
			size = max(size, len(flag.FindString(text)))
		}
		next, _ := utf8.DecodeRuneInString(text[size:])
		if !isInvisible(r) || shapes(previous, r, next) {
			out.WriteString(text[:size])
			previous = r
		}
		text = text[size:]
	}
	return out.String()
}

func isInvisible(r rune) bool {
	if r < '\u034f' {
		return false
	}
	isFormat := unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Prepended_Concatenation_Mark, r)
	return isFormat || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// shapes allows one such character after a visible one, and an emoji's selector before a joiner. A run could spell a message.
func shapes(previous, r, next rune) bool {
	if isInvisible(previous) {
		return previous == '\ufe0f' && r == '\u200d'
	}
	switch r {
	case '\ufe0e', '\ufe0f': // text or emoji
		return previous >= utf8.RuneSelf || next == '\u20e3'
	case '\u200b', '\u200c', '\u200d', '\u200e', '\u200f', '\u061c': // word breaks, joiners and marks of direction
		return previous >= utf8.RuneSelf && !unicode.Is(unicode.Latin, previous)
	}
	return unicode.Is(unicode.Variation_Selector, r) && unicode.In(previous, unicode.Han, unicode.Mongolian)
}
