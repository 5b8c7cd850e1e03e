package text

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxSize is the largest document, in bytes.
const MaxSize = 64 << 20

// Edit replaces the one occurrence of old, or all of them, and returns how many
// it replaced. It takes text as read shows it, with or without the line numbers.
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
	if bare, numbered := withoutNumbers(old); numbered && !strings.Contains(within, old) {
		old = bare
		replacement, _ = withoutNumbers(replacement)
	}
	first := strings.Index(within, old)
	count := strings.Count(within, old)
	switch {
	case count == 0:
		return 0, d.explainMiss(old, replacement)
	case !all && strings.Contains(within[first+1:], old):
		return 0, ambiguity(within, old, count)
	case len(within)+count*(len(replacement)-len(old)) > MaxSize:
		return 0, fmt.Errorf("the file would grow past %d MiB", MaxSize>>20)
	case verbatim:
		d.set(strings.ReplaceAll(d.stored, old, replacement))
		return count, nil
	}
	positions := make([]int, count)
	from := 0
	for i := range positions {
		positions[i] = from + strings.Index(within[from:], old)
		from = positions[i] + len(old)
	}
	return count, d.replace(positions, old, replacement)
}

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
