package joblog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// before and after are the lines kept around one that reports a failure. Its details mostly follow it.
	before, after = 2, 8
	// maxLine is the most characters shown of a line.
	maxLine = 500
	// gapRoom is enough for the line that stands for a gap.
	gapRoom = 60
)

// The words in which tools report a failure. The loud forms are looked for first, since the names of tests that pass hold the quiet ones.
var (
	loud = regexp.MustCompile(`##\[error\]|\b(FAIL|FAILED|FAILURE|ERROR|FATAL|Traceback)\b|` +
		`(?i:\b(\w*error|\w*exception|fatal|panic)(\[\w+\]| [a-z]+\d+)?:)|^\s*not ok\b|[✕✖✗]`)
	quiet = regexp.MustCompile(`(?i)\b(error|fail|failed|failure|panicked)\b`)
)

// Excerpt returns a log, or as much of it as room holds: its first line, its end, and the first lines that report a failure,
// since a test runner goes on after one. Each gap says at which character of the log it starts.
func Excerpt(log string, room int) string {
	if clip.Size(log) <= room {
		return log
	}
	p := picker{lines: slices.Collect(strings.Lines(log)), width: max(1, min(maxLine, room/8)), room: room - 2*gapRoom}
	p.kept = make([]bool, len(p.lines))
	p.keep(0)
	p.keepEnd(p.room / 2)
	p.keepAround(loud)
	p.keepAround(quiet)
	p.keepEnd(0)
	return p.text()
}

// A picker chooses lines until its room is used up.
type picker struct {
	lines       []string
	kept        []bool
	width, room int
}

func (p *picker) shown(i int) string {
	return clip.Abbreviate(strings.TrimSuffix(p.lines[i], "\n"), p.width) + "\n"
}

// keep reports whether there was room for a line.
func (p *picker) keep(i int) bool {
	if p.kept[i] {
		return true
	}
	size := clip.Size(p.shown(i))
	if size > p.room {
		return false
	}
	p.room -= size
	p.kept[i] = true
	return true
}

// keepEnd keeps lines from the end, until only spare is left of the room.
func (p *picker) keepEnd(spare int) {
	i := len(p.lines) - 1
	for i >= 0 && p.room > spare && p.keep(i) {
		i--
	}
}

func (p *picker) keepAround(report *regexp.Regexp) {
	for i, line := range p.lines {
		if p.kept[i] || !mayReport(line) || !report.MatchString(line) {
			continue
		}
		if p.room < gapRoom+clip.Size(p.shown(i)) {
			return
		}
		p.room -= gapRoom
		p.keep(i)
		for next := i + 1; next <= i+after && next < len(p.lines) && p.keep(next); {
			next++
		}
		for previous := i - 1; previous >= max(i-before, 0) && p.keep(previous); {
			previous--
		}
	}
}

// mayReport spares most lines of a long log the regular expressions, which are far slower.
func mayReport(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc([]string{"error", "fail", "fatal", "panic", "exception", "traceback", "not ok", "✕", "✖", "✗"},
		func(word string) bool { return strings.Contains(line, word) })
}

func (p *picker) text() string {
	var text strings.Builder
	offset, gapStart, gapLines := 0, 0, 0
	closeGap := func() {
		if gapLines > 0 {
			fmt.Fprintf(&text, "[%d lines left out, from offset %d]\n", gapLines, gapStart)
		}
		gapLines = 0
	}
	for i, line := range p.lines {
		offset += utf8.RuneCountInString(line)
		if !p.kept[i] {
			gapLines++
			continue
		}
		closeGap()
		text.WriteString(p.shown(i))
		gapStart = offset
	}
	closeGap()
	return text.String()
}
