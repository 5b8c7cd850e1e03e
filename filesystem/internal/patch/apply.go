package patch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/text"
)

// Apply changes a document by all of the hunks, or by none. It returns how many were not at the line that they named.
func Apply(ctx context.Context, document *text.Document, hunks []Hunk) (moved int, err error) {
	if document.Encoding != text.UTF8 {
		hunks = mapLines(hunks, func(s string) string { return strings.TrimPrefix(s, "\ufeff") })
	}
	// A patch that spells out carriage returns, as git's do, means the stored bytes.
	hasReturn := func(l line) bool { return strings.HasSuffix(l.text, "\r") }
	if slices.ContainsFunc(hunks, func(h Hunk) bool { return slices.ContainsFunc(h.lines, hasReturn) }) {
		if replacements, moved, err := plan(ctx, document.Stored(), hunks); err == nil {
			document.ReplaceStored(replacements)
			return moved, nil
		}
		hunks = mapLines(hunks, func(s string) string { return strings.TrimSuffix(s, "\r") })
	}
	replacements, moved, err := plan(ctx, document.Shown(), hunks)
	if err != nil {
		return 0, err
	}
	return moved, document.Replace(slices.Values(replacements))
}

func mapLines(hunks []Hunk, change func(string) string) []Hunk {
	hunks = slices.Clone(hunks)
	for i := range hunks {
		hunks[i].lines = slices.Clone(hunks[i].lines)
		for j, l := range hunks[i].lines {
			hunks[i].lines[j].text = change(l.text)
		}
	}
	return hunks
}

// plan places every hunk in the content as it is before any of them.
func plan(ctx context.Context, content string, hunks []Hunk) (replacements []text.Replacement, moved int, err error) {
	// Hunks are matched against whole lines. A missing last line end is seen to afterwards.
	f := finder{text: content, line: 1}
	unended := content != "" && !strings.HasSuffix(content, "\n")
	if unended {
		f.text += "\n"
	}
	for i, h := range hunks {
		h = f.withSpacesOfFile(h)
		start, asNamed, err := f.find(h)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, 0, fmt.Errorf("hunk %d of %d %w", i+1, len(hunks), err)
		}
		if h.numbered && !asNamed {
			moved++
		}
		replacements = append(replacements, h.replacements(start)...)
		if h.oldUnended || h.newUnended {
			unended = h.newUnended
		}
	}
	slices.SortStableFunc(replacements, func(a, b text.Replacement) int { return a.Start - b.Start })
	for i := 1; i < len(replacements); i++ {
		if start := replacements[i].Start; start < replacements[i-1].End {
			return nil, 0, fmt.Errorf("two hunks change line %d", f.lineAt(start))
		}
	}
	return fitEnd(replacements, content, len(f.text), unended), moved, nil
}

// fitEnd corrects the replacements that reach the end, which they took to be at paddedEnd and to have a line end.
func fitEnd(replacements []text.Replacement, content string, paddedEnd int, unended bool) []text.Replacement {
	last := text.Replacement{Start: paddedEnd, End: len(content)}
	kept := len(replacements)
	for ; kept > 0 && replacements[kept-1].End == last.Start; kept-- {
		last.Start = replacements[kept-1].Start
		last.New = replacements[kept-1].New + last.New
	}
	if kept == len(replacements) {
		return replacements
	}
	if last.Start > len(content) { // lines are added after one that has no end
		last.Start = len(content)
		last.New = "\n" + last.New
	}
	if unended && last.New == "" && last.Start > 0 {
		last.Start--
	}
	if unended {
		last.New = strings.TrimSuffix(last.New, "\n")
	}
	return append(replacements[:kept], last)
}

// old returns the lines that the hunk expects to find.
func (h Hunk) old() string {
	var old strings.Builder
	for _, l := range h.lines {
		if l.sign != '+' {
			old.WriteString(l.text + "\n")
		}
	}
	return old.String()
}

// replacements has one for each run of changed lines, so that the context keeps its bytes.
func (h Hunk) replacements(at int) (runs []text.Replacement) {
	for i := 0; i < len(h.lines); {
		if h.lines[i].sign == ' ' {
			at += len(h.lines[i].text) + 1
			i++
			continue
		}
		start := at
		var added strings.Builder
		for ; i < len(h.lines) && h.lines[i].sign != ' '; i++ {
			if l := h.lines[i]; l.sign == '+' {
				added.WriteString(l.text + "\n")
			} else {
				at += len(l.text) + 1
			}
		}
		runs = append(runs, text.Replacement{Start: start, End: at, New: added.String()})
	}
	return runs
}

// A finder places the hunks of one file in turn.
type finder struct {
	text string // whole lines
	done int    // the end of the last hunk
	// The line that was last looked up by number, and where it starts.
	line, offset int
	trimmed      *finder // of the text without spaces at the ends of its lines; made when it is needed
}

func trimLineEnds(text string) string {
	var trimmed strings.Builder
	for l := range strings.Lines(text) {
		trimmed.WriteString(strings.TrimRight(l, " \t\n"))
		trimmed.WriteByte('\n')
	}
	return trimmed.String()
}

// withSpacesOfFile mends a hunk that fits nowhere as it is, but in one place if
// spaces at the ends of lines are ignored. Neither a model nor a person sees those.
func (f *finder) withSpacesOfFile(h Hunk) Hunk {
	old := h.old()
	if named, _ := f.startOfLine(h.start); strings.HasPrefix(f.text[named:], old) || len(f.occurrences(old, 0)) > 0 {
		return h
	}
	if f.trimmed == nil {
		f.trimmed = &finder{text: trimLineEnds(f.text)}
	}
	places := f.trimmed.occurrences(trimLineEnds(old), 0)
	if len(places) != 1 {
		return h
	}
	start, _ := f.startOfLine(f.trimmed.lineAt(places[0]))
	rest := f.text[start:]
	h.lines = slices.Clone(h.lines)
	for i := range h.lines {
		if h.lines[i].sign != '+' {
			h.lines[i].text, rest, _ = strings.Cut(rest, "\n")
		}
	}
	return h
}

// find returns where a hunk starts. Its errors continue the words "hunk 1 of 2".
func (f *finder) find(h Hunk) (start int, asNamed bool, err error) {
	old := h.old()
	if h.numbered {
		number := h.start
		if old == "" {
			number++
		}
		start, asNamed = f.startOfLine(number)
		asNamed = asNamed && strings.HasPrefix(f.text[start:], old)
	}
	if !asNamed {
		start, err = f.search(h, old)
	}
	f.done = start + len(old)
	return start, asNamed, err
}

func (f *finder) startOfLine(number int) (offset int, exists bool) {
	if number < f.line {
		f.line, f.offset = 1, 0
	}
	for f.line < number && f.offset < len(f.text) {
		f.offset += strings.IndexByte(f.text[f.offset:], '\n') + 1
		f.line++
	}
	return f.offset, f.line == number
}

func (f *finder) lineAt(offset int) int { return 1 + strings.Count(f.text[:offset], "\n") }

// search finds a hunk by its lines, which must leave no doubt.
func (f *finder) search(h Hunk, old string) (int, error) {
	from, anchored := f.afterAnchors(h.anchors)
	if old == "" {
		switch {
		case anchored:
			return from, nil
		case f.text == "" || !h.numbered && len(h.anchors) == 0:
			return len(f.text), nil
		}
		return 0, errors.New("has no lines of context to place it by; add some")
	}
	mustEnd := h.atEnd || h.oldUnended
	if mustEnd && strings.HasSuffix("\n"+f.text, "\n"+old) {
		return len(f.text) - len(old), nil
	}
	everywhere := f.occurrences(old, 0)
	switch {
	case len(everywhere) == 0:
		return 0, errors.New("does not fit" + text.Closest(f.text, old, "the hunk"))
	case len(everywhere) == 1:
		return everywhere[0], nil
	}
	// Without numbers, hunks come in order, and an anchor means the first place after it.
	if later := f.occurrences(old, from); !h.numbered && (len(later) == 1 || anchored && len(later) > 0) {
		return later[0], nil
	}
	var lines []string
	for _, start := range everywhere {
		lines = append(lines, strconv.Itoa(f.lineAt(start)))
	}
	return 0, fmt.Errorf("fits in several places, such as lines %s; add lines of context", strings.Join(lines, ", "))
}

// occurrences returns the first few places, from an offset on, where whole lines are old.
func (f *finder) occurrences(old string, from int) (starts []int) {
	const enough = 5
	if strings.HasPrefix(f.text[from:], old) {
		starts = append(starts, from)
	}
	for len(starts) < enough {
		i := strings.Index(f.text[from:], "\n"+old)
		if i < 0 {
			break
		}
		from += i + 1
		starts = append(starts, from)
	}
	return starts
}

// afterAnchors returns the offset after the last of the anchors or, if one cannot be placed, after the last hunk.
func (f *finder) afterAnchors(anchors []string) (offset int, anchored bool) {
	offset = f.done
	for i, anchor := range anchors {
		var whole, partial []int // the ends of the lines that are the anchor, or start with it
		end := offset
		for l := range strings.Lines(f.text[offset:]) {
			end += len(l)
			if trimmed := strings.TrimSpace(l); trimmed == anchor {
				whole = append(whole, end)
			} else if strings.HasPrefix(trimmed, anchor) {
				partial = append(partial, end)
			}
		}
		if len(whole) == 0 {
			whole = partial
		}
		// The first anchor must be unique. A later one lies inside it, so its first place is meant.
		if len(whole) == 0 || len(whole) > 1 && i == 0 {
			return f.done, false
		}
		offset = whole[0]
	}
	return offset, len(anchors) > 0
}
