package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/index"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// maxSnippet is the most lines of a hit that are shown, and maxLine the most characters of each.
	maxSnippet = 120
	maxLine    = 400
	// rangeNoteSize is the most characters of the line that says which part of a snippet is shown.
	rangeNoteSize = len("\n   (only lines 9999999-9999999 are shown)\n\n\n")
)

// renderHits fits the hits in room characters: first their headings, then a fair share of each snippet.
func renderHits(hits []index.Hit, snippets bool, room int) string {
	var parts []string
	room -= tool.NoteRoom
	for i, hit := range hits {
		signature := tool.Abbreviate(strings.TrimSpace(hit.Lines[hit.Line-hit.Start]), maxLine/2)
		heading := fmt.Sprintf("%d. %s:%d-%d  [%s] %s\n   %s", i+1, hit.Path, hit.Start, hit.End, hit.Kind, hit.Title, signature)
		size := tool.TextSize(heading + "\n\n")
		if size > room && i > 0 {
			break
		}
		parts = append(parts, heading)
		room -= size
	}
	bare := 0
	if snippets {
		bare = addSnippets(parts, hits, room)
	}
	if cut := len(hits) - len(parts); cut > 0 {
		parts = append(parts, fmt.Sprintf("%d more hits did not fit the output limit; narrow the search with path or language.", cut))
	} else if bare > 0 {
		parts = append(parts, fmt.Sprintf("%d snippets did not fit the output limit; ask for fewer hits.", bare))
	}
	return strings.Join(parts, "\n\n")
}

// addSnippets serves the short ones first, so that what they leave goes to the long ones. It counts those left out.
func addSnippets(parts []string, hits []index.Hit, room int) (bare int) {
	order := make([]int, len(parts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(hits[a].Lines) - len(hits[b].Lines) })
	for served, i := range order {
		text := snippet(hits[i], room/(len(order)-served))
		if text == "" {
			bare++
		}
		parts[i] += text
		room -= tool.TextSize(text)
	}
	return bare
}

// snippet returns the start of a hit's code in a fence, or "" if none fits.
func snippet(hit index.Hit, room int) string {
	// A long comment must not crowd out the code.
	first := max(hit.Start, hit.Line-maxSnippet/2)
	var lines []string
	fence := "```"
	for _, line := range hit.Lines[first-hit.Start : min(len(hit.Lines), first-hit.Start+maxSnippet)] {
		line = tool.Abbreviate(line, maxLine)
		longer := fence
		for strings.Contains(line, longer) {
			longer += "`"
		}
		room -= tool.TextSize(line + "\n")
		if room < 2*len(longer)+rangeNoteSize {
			break
		}
		lines = append(lines, line)
		fence = longer
	}
	if len(lines) == 0 {
		return ""
	}
	text := "\n" + fence + "\n" + strings.Join(lines, "\n") + "\n" + fence
	if len(lines) < len(hit.Lines) {
		text += fmt.Sprintf("\n   (only lines %d-%d are shown)", first, first+len(lines)-1)
	}
	return text
}
