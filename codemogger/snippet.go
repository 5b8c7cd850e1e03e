package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/index"
	"github.com/mcps/mcps/codemogger/internal/terms"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// maxLine is the most characters of a line of code.
	maxLine = 200
	// frameSize is the room for a snippet's fences and its marks of what is left out.
	frameSize = 40
	// gap stands for lines that are not shown.
	gap = "   …"
)

// snippet returns a hit's first line and those round its best match, numbered and in a fence, or "" if none fits.
func snippet(hit index.Hit, query terms.Query, room int) string {
	numbered := func(line int) string {
		return withNumber(line, clip.Abbreviate(hit.Lines[line-hit.Start], maxLine))
	}
	room -= frameSize
	shown := map[int]bool{}
	show := func(line int) bool {
		if line < hit.Start || line > hit.End {
			return false
		}
		if size := clip.Size(numbered(line) + "\n"); !shown[line] && size <= room {
			shown[line] = true
			room -= size
		}
		return shown[line]
	}
	if !show(hit.Line) {
		return ""
	}
	// Code is read downwards, so the window grows by two lines below for each one above.
	above := bestLine(hit, query)
	below := above
	for grown := show(above); grown; {
		grown = false
		for range 2 {
			if show(below + 1) {
				below++
				grown = true
			}
		}
		if show(above - 1) {
			above--
			grown = true
		}
	}
	var lines []string
	for line := hit.Start; line <= hit.End; line++ {
		if shown[line] {
			lines = append(lines, numbered(line))
		} else if line == hit.Start || shown[line-1] {
			lines = append(lines, gap)
		}
	}
	return fenced(lines)
}

// whole returns every line of a hit, uncut.
func whole(hit index.Hit) string {
	var lines []string
	for i, line := range hit.Lines {
		lines = append(lines, withNumber(hit.Start+i, line))
	}
	return fenced(lines)
}

func withNumber(number int, line string) string {
	return strings.TrimRight(fmt.Sprintf("%4d| %s", number, line), " ")
}

// fenced takes lines that start with a number, so that none can close the fence.
func fenced(lines []string) string { return "\n```\n" + strings.Join(lines, "\n") + "\n```" }

// bestLine returns the line that has the most words of the query, or the definition's first if that has as many.
func bestLine(hit index.Hit, query terms.Query) int {
	var splitter terms.Splitter
	matches := func(line int) int {
		found := map[string]bool{}
		for id := range splitter.Identifiers(hit.Lines[line-hit.Start]) {
			for _, word := range query.Words {
				if slices.Contains(id.Terms, word.Stem) {
					found[word.Stem] = true
				}
			}
		}
		return len(found)
	}
	best, most := hit.Line, matches(hit.Line)
	for line := hit.Start; line <= hit.End; line++ {
		if count := matches(line); count > most {
			best, most = line, count
		}
	}
	return best
}
