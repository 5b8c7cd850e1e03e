package document

import (
	"slices"
	"strings"
	"unicode"
)

// A look is the part of a text's formatting that changes what it means.
type look struct {
	struck, hidden  bool
	raised, lowered bool
	link            string
}

type span struct {
	look
	text []byte
}

// spans gathers the text of a paragraph. Programs split text anywhere, so neighbours that look alike are joined.
type spans []span

func (s *spans) add(text string, l look) {
	if text == "" {
		return
	}
	if last := len(*s) - 1; last >= 0 && (*s)[last].look == l {
		(*s)[last].text = append((*s)[last].text, text...)
		return
	}
	*s = append(*s, span{l, []byte(text)})
}

func (o *output) markdown(s spans) string {
	var all strings.Builder
	for len(s) > 0 {
		address := s[0].link
		var linked strings.Builder
		for ; len(s) > 0 && s[0].link == address; s = s[1:] {
			linked.WriteString(s[0].marked())
		}
		all.WriteString(around(linked.String(), func(text string) string { return o.link(text, address) }))
	}
	return all.String()
}

func (s span) marked() string {
	return around(string(s.text), func(text string) string {
		switch {
		case s.raised:
			text = raised(text)
		case s.lowered:
			text = lowered(text)
		}
		if s.struck {
			text = "~~" + text + "~~"
		}
		if s.hidden {
			text = "[hidden: " + text + "]"
		}
		return text
	})
}

// around marks a text, and leaves the white space at its ends outside the marks.
func around(text string, mark func(string) string) string {
	inner := strings.TrimSpace(text)
	if inner == "" {
		return text
	}
	start := strings.Index(text, inner)
	return text[:start] + mark(inner) + text[start+len(inner):]
}

func raised(text string) string {
	// The ending of an ordinal, or a sign such as ®, means the same on the line.
	isSign := !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Sm, r) })
	if isSign && text != "-" || slices.Contains([]string{"st", "nd", "rd", "th"}, text) {
		return text
	}
	return shifted(text, "^", []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾"))
}

func lowered(text string) string {
	return shifted(text, "_", []rune("₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎"))
}

// shifted uses Unicode's small forms if it has them for all of the text, and otherwise writes as TeX does.
func shifted(text, mark string, small []rune) string {
	ordinary := []rune("0123456789+-−–()")
	var out []rune
	for _, r := range text {
		i := slices.Index(ordinary, r)
		if i < 0 {
			return mark + "{" + text + "}"
		}
		out = append(out, small[i])
	}
	return string(out)
}

func checkBox(ticked bool) string {
	if ticked {
		return "☒"
	}
	return "☐"
}
