package numfmt

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

type kind int

const (
	literal      kind = iota
	digit             // 0, # or ?
	point             // the decimal point
	comma             // groups thousands or, after the digits, divides by a thousand
	percent           // multiplies by a hundred
	exponent          // E+ or E-
	slash             // of a fraction
	textValue         // @
	generalValue      // General
	datePart          // a run of one letter, such as yyyy, in lower case
	elapsed           // [h], [mm] or [s], without the brackets
	halfDay           // AM/PM or A/P
)

type token struct {
	kind kind
	text string
}

var symbols = map[rune]kind{'0': digit, '#': digit, '?': digit, '.': point, ',': comma, '%': percent, '/': slash, '@': textValue}

func scan(code string) []section {
	sections := []section{{}}
	for code != "" {
		current := &sections[len(sections)-1]
		switch code[0] {
		case ';':
			sections = append(sections, section{})
			code = code[1:]
		case '[':
			inside, rest, _ := strings.Cut(code[1:], "]")
			current.addBracket(inside)
			code = rest
		default:
			next, rest := scanToken(code)
			current.tokens = append(current.tokens, next)
			code = rest
		}
	}
	return sections
}

func scanToken(code string) (next token, rest string) {
	starts := func(word string) bool { return len(code) >= len(word) && strings.EqualFold(code[:len(word)], word) }
	take := func(k kind, length int) (token, string) { return token{k, code[:length]}, code[length:] }
	first, width := utf8.DecodeRuneInString(code)
	_, nextWidth := utf8.DecodeRuneInString(code[width:])
	switch letter := strings.ToLower(code[:width]); {
	case first == '"':
		text, rest, _ := strings.Cut(code[1:], `"`)
		return token{literal, text}, rest
	case first == '\\':
		return token{literal, code[1 : 1+nextWidth]}, code[1+nextWidth:]
	case first == '_': // a space as wide as the next character
		return token{literal, " "}, code[1+nextWidth:]
	case first == '*': // the next character fills the cell
		return token{}, code[1+nextWidth:]
	case starts("General"):
		return take(generalValue, len("General"))
	case starts("AM/PM"):
		return take(halfDay, len("AM/PM"))
	case starts("A/P"):
		return take(halfDay, len("A/P"))
	case starts("E+"), starts("E-"):
		return take(exponent, len("E+"))
	case width == 1 && strings.ContainsAny(letter, "ymdhsegb"), starts("aaa"):
		rest := strings.TrimLeft(code, letter+strings.ToUpper(letter))
		return token{datePart, strings.Repeat(letter, len(code)-len(rest))}, rest
	}
	return take(symbols[first], width)
}

// addBracket takes a currency, an elapsed time or a condition. Anything else, such as a colour, shows nothing.
func (s *section) addBracket(inside string) {
	lower := strings.ToLower(inside)
	switch {
	case inside == "":
	case inside[0] == '$':
		currency, _, _ := strings.Cut(inside[1:], "-") // a language follows
		s.tokens = append(s.tokens, token{literal, currency})
	case strings.ContainsAny(lower[:1], "hms") && strings.Trim(lower, lower[:1]) == "":
		s.tokens = append(s.tokens, token{elapsed, lower})
	case strings.ContainsAny(inside[:1], "<>="):
		number := strings.TrimLeft(inside, "<>=")
		comparison := inside[:len(inside)-len(number)]
		bound, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
		s.condition = func(value float64) bool {
			return value < bound && strings.Contains(comparison, "<") ||
				value > bound && strings.Contains(comparison, ">") ||
				value == bound && strings.Contains(comparison, "=")
		}
	}
}
