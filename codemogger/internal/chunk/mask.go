package chunk

import "strings"

// A maskedLine is a line without its comments or the content of its strings.
type maskedLine struct {
	code   string // trimmed
	indent int
	// depth counts the brackets that are open where it starts.
	depth    int
	inString bool // it starts inside one
}

// mask also reports whether the brackets are balanced, and so can be trusted.
func (s syntax) mask(text string) (lines []maskedLine, balanced bool) {
	var code []byte
	var line maskedLine
	depth := 0
	balanced = true
	endLine := func(inString bool) {
		line.code = strings.TrimSpace(string(code))
		for _, blank := range code[:len(code)-len(strings.TrimLeft(string(code), " \t"))] {
			line.indent++
			if blank == '\t' {
				line.indent += 3
			}
		}
		lines = append(lines, line)
		line = maskedLine{depth: depth, inString: inString}
		code = code[:0]
	}
	for at := 0; at < len(text); {
		length, isString := s.hidden(text, at)
		if length > 0 {
			if isString {
				code = append(code, `""`...)
			}
			for range strings.Count(text[at:at+length], "\n") {
				endLine(isString)
			}
			at += length
			continue
		}
		switch text[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			balanced = balanced && depth >= 0
		}
		if text[at] == '\n' {
			endLine(false)
		} else {
			code = append(code, text[at])
		}
		at++
	}
	if !strings.HasSuffix(text, "\n") {
		endLine(false)
	}
	return lines, balanced && depth == 0
}

// Blank returns a text of the same length, with spaces in the place of its comments and strings.
func (l *Language) Blank(text string) string {
	code := []byte(text)
	for at := 0; at < len(text); {
		length, _ := l.hidden(text, at)
		for i := at; i < at+length; i++ {
			if code[i] != '\n' {
				code[i] = ' '
			}
		}
		at += max(length, 1)
	}
	return string(code)
}

// hidden returns the length of the comment or string that starts at a place, or 0.
func (s syntax) hidden(text string, at int) (length int, isString bool) {
	rest := text[at:]
	if !strings.ContainsRune("/#-{[\\\"'`", rune(rest[0])) {
		return 0, false
	}
	if s.longBrackets {
		if length := bracketed(rest); length > 0 {
			return length, rest[0] == '['
		}
	}
	if s.verbatim && rest[0] == '"' && strings.HasSuffix(strings.TrimSuffix(text[:at], "$"), "@") {
		return verbatim(rest), true
	}
	if open, end := s.blockComment[0], s.blockComment[1]; open != "" && strings.HasPrefix(rest, open) {
		_, after, _ := strings.Cut(rest[len(open):], end)
		return len(rest) - len(after), false
	}
	// In a shell, $# and ${#x} are not comments.
	if hasAnyPrefix(rest, s.comments) && (rest[0] != '#' || at == 0 || text[at-1] <= ' ') {
		comment, _, _ := strings.Cut(rest, "\n")
		return len(comment), false
	}
	for _, quote := range s.longQuotes {
		if strings.HasPrefix(rest, quote) {
			return quoted(rest, quote, true), true
		}
	}
	switch {
	case rest[0] == '\'' && s.apostrophes && !strings.HasPrefix(rest, `'\`) && !strings.HasPrefix(rest[min(2, len(rest)):], "'"):
		return 0, false
	case rest[0] == '"', rest[0] == '\'':
		return quoted(rest, rest[:1], false), true
	}
	return 0, false
}

// bracketed returns the length of the long string or comment of Lua that text starts with, or 0.
func bracketed(text string) int {
	inside, ok := strings.CutPrefix(strings.TrimPrefix(text, "--"), "[")
	rest := strings.TrimLeft(inside, "=")
	if !ok || !strings.HasPrefix(rest, "[") {
		return 0
	}
	_, after, _ := strings.Cut(rest, "]"+inside[:len(inside)-len(rest)]+"]")
	return len(text) - len(after)
}

// verbatim returns the length of the string that text starts with, in which a quote is written twice.
func verbatim(text string) int {
	rest := text
	for strings.HasPrefix(rest, `"`) {
		_, rest, _ = strings.Cut(rest[1:], `"`)
	}
	return len(text) - len(rest)
}

// quoted returns the length of the string that text starts with. One that is not closed lasts as long as it may.
func quoted(text, quote string, long bool) int {
	for at := len(quote); at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], quote):
			return at + len(quote)
		case text[at] == '\n' && !long:
			return at
		case text[at] == '\\' && quote != "`":
			at++
		}
	}
	return len(text)
}
