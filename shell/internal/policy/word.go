package policy

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A word is an argument with its quotes removed. Unless it is known, the shell may turn it into anything.
type word struct {
	text  string
	known bool
}

func readWords(all []*syntax.Word) []word {
	words := make([]word, len(all))
	for i, w := range all {
		words[i] = readWord(w)
	}
	return words
}

func readWord(w *syntax.Word) word {
	var text, unquoted strings.Builder
	known := true
	for _, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, func(byte) bool { return true }))
			unquoted.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
			known = known && !part.Dollar
		case *syntax.DblQuoted:
			known = known && !part.Dollar
			for _, inner := range part.Parts {
				lit, ok := inner.(*syntax.Lit)
				known = known && ok
				if ok {
					text.WriteString(unescape(lit.Value, func(c byte) bool { return strings.IndexByte("$`\"\\", c) >= 0 }))
				}
			}
		default:
			known = false
		}
	}
	return word{text.String(), known && !expands(unquoted.String())}
}

func unescape(raw string, escapable func(byte) bool) string {
	var text []byte
	for i := 0; i < len(raw); i++ {
		if raw[i] == '\\' && i+1 < len(raw) && escapable(raw[i+1]) {
			i++
		}
		text = append(text, raw[i])
	}
	return string(text)
}

// expands reports whether the unquoted characters of a word may be a glob, a brace list or a home folder.
func expands(unquoted string) bool {
	for i := 0; i < len(unquoted); i++ {
		switch rest := unquoted[i+1:]; unquoted[i] {
		case '\\':
			i++
		case '*', '?', '$':
			return true
		case '~':
			if i == 0 || unquoted[i-1] == '=' || unquoted[i-1] == ':' {
				return true
			}
		case '[':
			if strings.Contains(rest, "]") {
				return true
			}
		case '{':
			if strings.Contains(rest, ",") || strings.Contains(rest, "..") {
				return true
			}
		}
	}
	return false
}

func join(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}
