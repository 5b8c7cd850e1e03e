package text

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// Bounds on the search for the closest lines, and on what is shown of them.
	comparedLines = 8
	searchedLines = 200_000
	shownLines    = 8
	shownWidth    = 200
	// shortFile is the most lines in a file that is shown whole when nothing in it is close, which saves a call of read.
	shortFile = 20
	// leastLikeness is the share of their pairs of bytes that lines must have in common to be worth showing.
	leastLikeness = 0.5
)

// explainMiss shows the lines that come closest to old, and says how they differ.
func (d *Document) explainMiss(old, replacement string) error {
	message := `"old" was not found`
	switch {
	case d.shown == "":
		return errors.New(message + ": the file is empty; use write")
	case strings.Contains(old, "\n") && strings.Contains(d.shown, strings.ReplaceAll(old, "\n", "\r")):
		return errors.New(message + `: the file's lines end in \r alone; put that for each \n in "old" and "new"`)
	}
	if len(replacement) >= 8 && !strings.Contains(old, replacement) && strings.Contains(d.shown, replacement) {
		message += fmt.Sprintf(`, but "new" is at line %d already`, lineAt(d.shown, strings.Index(d.shown, replacement)))
	}
	return errors.New(message + Closest(d.shown, old, `"old"`))
}

// Closest continues a sentence which says that old is not in a text. subject is what to call old.
func Closest(text, old, subject string) string {
	lines := strings.SplitN(text, "\n", searchedLines)
	wanted := strings.Split(strings.Trim(old, "\n"), "\n")
	start, ok := closest(lines, wanted)
	if !ok && len(lines) <= shortFile {
		return "; copy it exactly from the file, which says:" + numbered(strings.Split(strings.TrimSuffix(text, "\n"), "\n"), 1)
	}
	if !ok {
		return "; read the file again and copy the text exactly"
	}
	found := lines[start:min(start+len(wanted), len(lines))]
	at, how := firstDifference(found, wanted, subject)
	first := max(0, at-shownLines/2)
	shown := numbered(found[first:min(first+shownLines, len(found))], start+first+1)
	return fmt.Sprintf("; the closest match, at line %d, %s:%s", start+at+1, how, shown)
}

// numbered returns lines as read shows them, each after a line break.
func numbered(lines []string, firstNumber int) string {
	var shown strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&shown, "\n%4d| %s", firstNumber+i, clip.Abbreviate(line, shownWidth))
	}
	return shown.String()
}

// closest returns where the run of lines that is most like wanted starts.
func closest(lines, wanted []string) (start int, ok bool) {
	scores := make([]float64, len(lines))
	weight := 0.0 // the score of an exact match
	for i, want := range wanted[:min(len(wanted), comparedLines)] {
		like := newLikeness(want)
		weight += float64(like.size)
		for j := i; j < len(lines) && like.size > 0; j++ {
			scores[j-i] += like.of(lines[j]) * float64(like.size)
		}
	}
	best := slices.Max(scores)
	return slices.Index(scores, best), best > weight*leastLikeness
}

// A likeness compares lines with one line by their pairs of neighbouring bytes, blind to case and spacing.
type likeness struct {
	size    int
	wanted  [1 << 16]bool
	lastHit [1 << 16]int32 // which call last counted each pair
	calls   int32
}

func newLikeness(line string) *likeness {
	l := &likeness{}
	eachPair(line, func(pair uint16) {
		if !l.wanted[pair] {
			l.wanted[pair] = true
			l.size++
		}
	})
	return l
}

// of is 1 for an equal line. What a line has besides counts little, since "old" may be part of one.
func (l *likeness) of(line string) float64 {
	l.calls++
	shared, extra := 0, 0
	eachPair(line, func(pair uint16) {
		switch {
		case l.lastHit[pair] == l.calls:
		case l.wanted[pair]:
			shared++
		default:
			extra++
		}
		l.lastHit[pair] = l.calls
	})
	return float64(shared) / (float64(l.size) + float64(extra)/10)
}

func eachPair(line string, visit func(uint16)) {
	var pair uint16
	for i := range len(line) {
		if line[i] > ' ' {
			pair = pair<<8 | uint16(line[i]|0x20)
			visit(pair)
		}
	}
}

// firstDifference returns the first line of found that is not as wanted, and how.
func firstDifference(found, wanted []string, subject string) (int, string) {
	for i, have := range found {
		want := wanted[i]
		// "old" may start and end in the middle of a line.
		first := i == 0
		last := i == len(wanted)-1
		if have == want || first && strings.HasSuffix(have, want) || last && strings.HasPrefix(have, want) ||
			first && last && strings.Contains(have, want) {
			continue
		}
		return i, difference(have, want, subject)
	}
	return 0, `has other line breaks before or after it`
}

func difference(have, want, subject string) string {
	indent := func(s string) string { return s[:len(s)-len(strings.TrimLeft(s, " \t"))] }
	squeezed := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || r == '\t' }), "")
	}
	switch {
	case strings.TrimRight(have, " \t") == strings.TrimRight(want, " \t"):
		return "differs in the spaces at its end"
	case indent(have) != indent(want) && strings.HasPrefix(strings.TrimSpace(have), strings.TrimSpace(want)):
		return fmt.Sprintf(`is indented with %s where %s has %s`, describeIndent(indent(have)), subject, describeIndent(indent(want)))
	case strings.Contains(squeezed(have), squeezed(want)):
		return "differs in its spaces or tabs"
	case strings.Contains(strings.ToLower(have), strings.ToLower(want)):
		return "differs in letter case"
	}
	have, want = strings.TrimLeft(have, " \t"), strings.TrimLeft(want, " \t")
	if at := strings.Index(have, want[:min(len(want), 4)]); at > 0 {
		have = have[at:]
	}
	for have != "" && want != "" {
		h, width := utf8.DecodeRuneInString(have)
		if w, _ := utf8.DecodeRuneInString(want); h != w {
			if h > unicode.MaxASCII && !unicode.IsLetter(h) || w > unicode.MaxASCII && !unicode.IsLetter(w) {
				return fmt.Sprintf(`has %#U where %s has %#U`, h, subject, w)
			}
			break
		}
		have, want = have[width:], want[width:]
	}
	return fmt.Sprintf(`has %q where %s has %q`, clip.Abbreviate(have, 30), subject, clip.Abbreviate(want, 30))
}

func describeIndent(indent string) string {
	switch tabs := strings.Count(indent, "\t"); {
	case indent == "":
		return "nothing"
	case tabs == 0:
		return fmt.Sprintf("spaces (%d)", len(indent))
	case tabs == len(indent):
		return fmt.Sprintf("tabs (%d)", tabs)
	}
	return fmt.Sprintf("tabs and spaces (%q)", indent)
}
