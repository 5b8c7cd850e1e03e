package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	diffContext = 2
	// diffSpan is how many bytes of each side are compared, from the first change on.
	diffSpan = 1 << 20
)

// Diff returns the hunks of a unified diff in at most room characters, and whether that left something out.
func Diff(before, after string, room int) (diff string, cut bool) {
	same := commonPrefix(before, after)
	start := same
	for range diffContext + 1 {
		start = max(0, strings.LastIndexByte(before[:start], '\n'))
	}
	if start > 0 {
		start++
	}
	skipped := lineAt(before, start) - 1
	before, after = before[start:], after[start:]
	if span := same - start + diffSpan; len(before) > span && len(after) > span {
		// Cutting both at the same distance from their ends keeps them in step if nothing changed later.
		rest := min(len(before), len(after)) - span
		cut = before[len(before)-rest:] != after[len(after)-rest:]
		before, after = before[:len(before)-rest], after[:len(after)-rest]
	}
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), diffContext) // its own edits are consistent
	var out strings.Builder
	for _, hunk := range unified.Hunks {
		fmt.Fprintf(&out, "@@ -%d +%d @@\n", hunk.FromLine+skipped, hunk.ToLine+skipped)
		from := changedColumn(hunk.Lines)
		for _, line := range hunk.Lines {
			sign := map[udiff.OpKind]string{udiff.Equal: " ", udiff.Delete: "-", udiff.Insert: "+"}[line.Kind]
			out.WriteString(sign + Window(strings.TrimSuffix(line.Content, "\n"), from, shownWidth) + "\n")
		}
	}
	diff = tool.Head(out.String(), room)
	if len(diff) < out.Len() {
		return diff[:strings.LastIndexByte(diff, '\n')+1], true
	}
	return diff, cut
}

// changedColumn returns where the first removed and the first added line part.
func changedColumn(lines []udiff.Line) int {
	first := map[udiff.OpKind]string{}
	for _, line := range lines {
		if first[line.Kind] == "" {
			first[line.Kind] = line.Content
		}
	}
	return commonPrefix(first[udiff.Delete], first[udiff.Insert])
}

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// Window returns a line, or about width bytes of it around a position, with an ellipsis where it goes on.
func Window[Line string | []byte](line Line, at, width int) string {
	if len(line) <= width {
		return string(line)
	}
	start := max(0, min(at-width/3, len(line)-width))
	end := start + width
	for i := 0; i < 3 && start > 0 && !utf8.RuneStart(line[start]); i++ {
		start--
	}
	for i := 0; i < 3 && end < len(line) && !utf8.RuneStart(line[end]); i++ {
		end++
	}
	window := string(line[start:end])
	if start > 0 {
		window = "…" + window
	}
	if end < len(line) {
		window += "…"
	}
	return window
}
