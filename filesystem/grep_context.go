package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// showMatches words as many of the matches as fit.
func (f *files) showMatches(ctx context.Context, matches []match, args grepArgs) []string {
	var shown []string
	for room := f.room; len(matches) > 0 && room > 0; {
		n := 1
		for n < len(matches) && matches[n].file == matches[0].file && matches[n].source == matches[0].source {
			n++
		}
		var inFile []string
		if args.FilesOnly {
			inFile = []string{matches[0].file}
		} else {
			inFile = f.withContext(ctx, matches[:n], args.Before, args.After, room)
		}
		shown = append(shown, inFile...)
		matches = matches[n:]
		room -= tool.Size(inFile) - len("[]")
		if len(inFile) < n {
			break
		}
	}
	return tool.Fit(shown, f.room)
}

// withContext words the matches of one file, until room is used. The lines around
// each come as path-line-text, and none comes twice.
func (f *files) withContext(ctx context.Context, matches []match, before, after, room int) []string {
	name := matches[0].file
	neighbours := func(int, int) []string { return nil }
	var content io.ReaderAt
	if source := matches[0].source; source != nil {
		content = strings.NewReader(source.Markdown)
	} else if before+after > 0 {
		if file, _, err := f.open(name); err == nil { // a file that has just gone has no neighbours to show
			defer file.Close()
			content = file
		}
	}
	if content != nil && before+after > 0 {
		if lines, err := text.NewLines(content); err == nil {
			neighbours = func(first, last int) []string { return contextLines(ctx, lines, name, first, last) }
		}
	}
	var shown []string
	for i, m := range matches {
		if room <= 0 {
			break
		}
		last := m.last + after
		if i+1 < len(matches) {
			last = min(last, matches[i+1].line-1)
		}
		first := m.line - before
		if i > 0 {
			first = max(first, matches[i-1].last+1)
		}
		block := neighbours(first, m.line-1)
		for j, line := range m.lines {
			block = append(block, fmt.Sprintf("%s:%d:%s", name, m.line+j, line))
		}
		shown = append(shown, strings.Join(append(block, neighbours(m.last+1, last)...), "\n"))
		room -= tool.Size(shown[i])
	}
	return shown
}

// contextLines returns those of the lines from first to last that have not been passed yet.
func contextLines(ctx context.Context, lines *text.Lines, name string, first, last int) []string {
	var shown []string
	if lines.SkipTo(ctx, first-1) != nil {
		return nil
	}
	for lines.Passed < last {
		line, _, err := lines.Next(ctx, 0, 2*matchWidth)
		if err != nil {
			break // the end of the file
		}
		shown = append(shown, fmt.Sprintf("%s-%d-%s", name, lines.Passed, excerpt(line, 0)))
	}
	return shown
}
