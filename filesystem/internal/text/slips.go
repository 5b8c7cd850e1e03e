package text

import (
	"fmt"
	"strconv"
	"strings"
)

// This file knows the slips that models make when they send text back.

// withoutNumbers takes read's "  12| " off each line that has it, and reports whether all had.
func withoutNumbers(s string) (bare string, all bool) {
	var out strings.Builder
	all = true
	for line := range strings.Lines(s) {
		number, rest, found := strings.Cut(line, "|")
		if _, err := strconv.ParseUint(strings.TrimLeft(number, " "), 10, 64); found && err == nil {
			line = strings.TrimPrefix(rest, " ")
		} else {
			all = false
		}
		out.WriteString(line)
	}
	return out.String(), all && out.Len() > 0
}

// A Numbering says how far a text looks like what read returns.
type Numbering struct {
	Lines, Numbered int
	First           int    // the first number
	Bare            string // the text without the numbers
}

// Mostly reports whether over half of the lines are numbered.
func (n Numbering) Mostly() bool { return 2*n.Numbered > n.Lines }

// FindNumbering looks for read's own form, padding included, which data such as "1|Ann" does not have.
func FindNumbering(s string) Numbering {
	n := findNumbering(s, "%4d")
	if n.Numbered == 1 && !strings.HasPrefix(s, " ") {
		return Numbering{Lines: n.Lines} // too little to go by
	}
	return n
}

// FindUnpadded looks for the form that read has in plain text, which data can have too.
func FindUnpadded(s string) Numbering { return findNumbering(s, "%d") }

func findNumbering(s, format string) Numbering {
	var n Numbering
	for line := range strings.Lines(s) {
		n.Lines++
		head, rest, found := strings.Cut(line[:min(len(line), 12)], "|")
		if !found || strings.TrimRight(rest, "\r\n") != "" && rest[0] != ' ' {
			continue
		}
		number, err := strconv.Atoi(strings.TrimLeft(head, " "))
		// Models drop the spaces at the very start of an argument.
		if err != nil || head != fmt.Sprintf(format, number) && n.Lines > 1 {
			continue
		}
		if n.Numbered == 0 {
			n.First = number
		}
		n.Numbered++
	}
	if n.Numbered == n.Lines {
		n.Bare, _ = withoutNumbers(s)
	}
	return n
}

// LooksEscaped reports whether s has \n written out, and no line break but at its end.
func LooksEscaped(s string) bool {
	return strings.Contains(s, `\n`) && !strings.Contains(strings.TrimRight(s, "\r\n"), "\n")
}

// Unescape reads s as the inside of a JSON string once more.
func Unescape(s string) string {
	return strings.NewReplacer(`\\`, `\`, `\r\n`, "\n", `\n`, "\n", `\t`, "\t", `\"`, `"`).Replace(s)
}
