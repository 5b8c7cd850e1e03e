// Package joblog finds what matters in the log of a GitHub Actions job.
//
// Each line of such a log starts with its time. Nothing in it names the step that a line belongs to.
package joblog

import (
	"bytes"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
)

const errorMark = "##[error]"

// A Span is when a step ran, in the whole seconds that GitHub gives.
type Span struct{ Start, End time.Time }

// split returns a line's time and text. The later lines of a message have no time.
func split(line []byte) (at time.Time, text []byte) {
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	stamp, text, _ := bytes.Cut(line, []byte(" "))
	at, err := time.Parse(time.RFC3339Nano, string(bytes.TrimSpace(stamp)))
	if err != nil {
		return time.Time{}, line
	}
	return at.Truncate(time.Second), text
}

// IsLog reports whether data is empty or starts as a log does.
func IsLog(data []byte) bool {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	at, _ := split(first)
	return len(data) == 0 || !at.IsZero()
}

// Steps returns what the given steps printed, without times and colours. If it finds nothing of them, it returns the whole log.
func Steps(log []byte, steps []Span) string {
	var text strings.Builder
	rest := log
	for _, step := range steps {
		start, end := step.find(rest)
		writePlain(&text, rest[start:end])
		rest = rest[end:]
	}
	if text.Len() == 0 {
		writePlain(&text, log)
	}
	return text.String()
}

// find returns where a step that failed starts and ends in a log.
//
// Its neighbours share its first and last second. So it starts at the last heading of its first second that comes before any error,
// and ends at the first heading after its last error. Headings in between are those of a composite action's own steps.
func (s Span) find(log []byte) (start, end int) {
	start = -1
	var now time.Time
	failed := false
	next := -1 // the first heading since the last error
	position := 0
	for line := range bytes.Lines(log) {
		at, text := split(line)
		if !at.IsZero() {
			now = at
		}
		if now.After(s.End) {
			break
		}
		switch inside := !now.Before(s.Start); {
		case !inside:
		case start < 0, isHeading(text) && !failed && now.Equal(s.Start):
			start = position
		case isHeading(text) && failed && next < 0 && now.Equal(s.End):
			next = position
		}
		if start >= 0 && bytes.HasPrefix(text, []byte(errorMark)) {
			failed = true
			next = -1
		}
		position += len(line)
	}
	switch {
	case start < 0:
		return 0, 0
	case next >= 0:
		return start, next
	}
	return start, position
}

// isHeading reports whether the runner starts a step with this line.
func isHeading(text []byte) bool {
	return bytes.HasPrefix(text, []byte("##[group]Run ")) ||
		bytes.HasPrefix(text, []byte("Post job cleanup.")) ||
		bytes.HasPrefix(text, []byte("Cleaning up orphan processes"))
}

func writePlain(to *strings.Builder, log []byte) {
	for line := range bytes.Lines(log) {
		_, text := split(line)
		text = bytes.TrimRight(proc.Plain(text), "\r\n")
		if string(text) != "##[endgroup]" {
			to.Write(bytes.ToValidUTF8(bytes.TrimPrefix(text, []byte("##[group]")), []byte("\uFFFD")))
			to.WriteByte('\n')
		}
	}
}
