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
	// noticeSize is kept free for a line that says what was cut.
	noticeSize = 100
)

// renderHits fits the hits in room characters: first their headings, then a fair share of each snippet.
func renderHits(hits []index.Hit, snippets bool, room int) string {
	var parts []string
	room -= noticeSize
	for i, hit := range hits {
		signature := tool.Abbreviate(strings.TrimSpace(hit.Lines[hit.Line-hit.Start]), maxLine/2)
		heading := fmt.Sprintf("%d. %s:%d-%d  [%s] %s\n   %s", i+1, hit.Path, hit.Start, hit.End, hit.Kind, hit.Title, signature)
		size := tool.TextSize(heading + "\n\n")
		if size > room && i > 0 {
			break
		}
		parts, room = append(parts, heading), room-size
	}
	bare := 0
	if snippets {
		bare = addSnippets(parts, hits, room)
	}
	if cut := len(hits) - len(parts); cut > 0 {
		parts = append(parts, fmt.Sprintf("%d more hits did not fit the output limit.", cut))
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
		parts[i], room = parts[i]+text, room-tool.TextSize(text)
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
		if room -= tool.TextSize(line + "\n"); room < 2*len(longer)+noticeSize/2 {
			break
		}
		lines, fence = append(lines, line), longer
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
