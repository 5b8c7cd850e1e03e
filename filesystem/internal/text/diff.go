package text

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcps/mcps/internal/text/clip"
)

const (
	diffContext = 2
	// diffSpan is how many bytes of each side are compared at a time, which bounds the memory of a diff.
	diffSpan = 64 << 10
	// exactChanges is how many of udiff's changes are used at a time. Past about 25 it joins them into one.
	exactChanges = 16
)

// Diff returns a unified diff of two texts, as git apply takes it, in at most room
// characters. If that is too few it gives the first hunks, or a preview of the first, and cut is true.
func Diff(name, before, after string, room int) (diff string, cut bool) {
	if before == after {
		return "", false
	}
	diff = "--- " + headerName("a/"+name) + "\n+++ " + headerName("b/"+name) + "\n"
	room -= clip.Size(diff)
	first := true
	for h := range hunks(before, after, room) {
		if h.size <= utf8.UTFMax*room {
			if text := h.String(); clip.Size(text) <= room {
				diff += text
				room -= clip.Size(text)
				first = false
				continue
			}
		}
		if first {
			diff += h.preview(room)
		}
		return diff, true
	}
	return diff, false
}

// headerName quotes a name where git would misread it otherwise.
func headerName(name string) string {
	switch {
	case strings.ContainsAny(name, "\"\\\t\r\n"):
		return strconv.Quote(name)
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

// changedLines yields the replacements of whole lines that turn before into after.
func changedLines(before, after string) iter.Seq[Replacement] {
	span := func(s string) string { return s[:lineEnd(s, min(diffSpan, len(s)))] }
	return func(yield func(Replacement) bool) {
		done := 0  // how much of before has been compared
		shift := 0 // the bytes gained so far
		for before[done:] != after[done+shift:] {
			same := commonPrefix(before[done:], after[done+shift:])
			start := done + strings.LastIndexByte(before[done:done+same], '\n') + 1
			added := 0
			for i, edit := range udiff.Lines(span(before[start:]), span(after[start+shift:])) {
				// Changes near the end of a span may only be due to where the two sides were cut.
				added += len(edit.New)
				if i == exactChanges || i > 0 && edit.End+added > diffSpan/2 {
					break
				}
				if !yield(Replacement{start + edit.Start, start + edit.End, edit.New}) {
					return
				}
				shift += len(edit.New) - (edit.End - edit.Start)
				done = start + edit.End
			}
		}
	}
}

// lineEnd returns the position after the end of the line that holds a position.
func lineEnd(s string, position int) int {
	if i := strings.IndexByte(s[position:], '\n'); i >= 0 {
		return position + i + 1
	}
	return len(s)
}

// A hunk is a run of changes with the lines around them.
type hunk struct {
	oldLine, newLine int // where it starts, from 1
	blocks           []block
	size             int // in bytes
}

// A block is whole lines that share a sign.
type block struct {
	sign byte
	text string
}

func (h *hunk) add(sign byte, text string) {
	h.blocks = append(h.blocks, block{sign, text})
	h.size += len(text)
}

// hunks ends with one that is too large for room, if there is one, without gathering all of it.
func hunks(before, after string, room int) iter.Seq[*hunk] {
	return func(yield func(*hunk) bool) {
		var h *hunk
		end := 0   // of the last change, in before
		line := 1  // the number of the line there
		shift := 0 // the lines gained so far
		for change := range changedLines(before, after) {
			between := before[end:change.Start]
			line += countLines(between)
			if h != nil && countLines(between) > 2*diffContext {
				h.add(' ', firstLines(between))
				if !yield(h) {
					return
				}
				h = nil
			}
			if h == nil {
				between = lastLines(between)
				h = &hunk{oldLine: line - countLines(between), newLine: line + shift - countLines(between)}
			}
			removed := before[change.Start:change.End]
			h.add(' ', between)
			h.add('-', removed)
			h.add('+', change.New)
			line += countLines(removed)
			shift += countLines(change.New) - countLines(removed)
			end = change.End
			if h.size > utf8.UTFMax*room {
				break
			}
		}
		h.add(' ', firstLines(before[end:]))
		yield(h)
	}
}

func countLines(s string) int {
	n := strings.Count(s, "\n")
	if s != "" && !strings.HasSuffix(s, "\n") {
		n++
	}
	return n
}

func firstLines(s string) string {
	end := 0
	for range diffContext {
		end = lineEnd(s, end)
	}
	return s[:end]
}

func lastLines(s string) string {
	start := len(s)
	for range diffContext {
		start = strings.LastIndexByte(s[:max(start-1, 0)], '\n') + 1
	}
	return s[start:]
}

func (h *hunk) header() string {
	side := func(start int, without byte) string {
		count := 0
		for _, b := range h.blocks {
			if b.sign != without {
				count += countLines(b.text)
			}
		}
		if count == 0 {
			start-- // an empty side names the line before it
		}
		return fmt.Sprintf("%d,%d", start, count)
	}
	return "@@ -" + side(h.oldLine, '+') + " +" + side(h.newLine, '-') + " @@\n"
}

func (h *hunk) String() string {
	var text strings.Builder
	text.WriteString(h.header())
	for _, b := range h.blocks {
		for line := range strings.Lines(b.text) {
			text.WriteByte(b.sign)
			text.WriteString(line)
			if !strings.HasSuffix(line, "\n") {
				text.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return text.String()
}

// preview gives the first lines of each block, and of a long line the part where the first change is.
func (h *hunk) preview(room int) string {
	const linesPerBlock = 8
	removed, _, _ := strings.Cut(h.blocks[1].text, "\n")
	column := commonPrefix(removed, h.blocks[2].text)
	text := h.header()
	for _, b := range h.blocks {
		shown := 0
		for line := range strings.Lines(b.text) {
			if shown == linesPerBlock {
				line = "…"
			}
			line = string(b.sign) + Window(strings.TrimSuffix(line, "\n"), column, shownWidth) + "\n"
			if clip.Size(text+line) > room {
				return text
			}
			text += line
			shown++
			if shown > linesPerBlock {
				break
			}
		}
	}
	return text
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
