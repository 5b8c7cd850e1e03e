package output

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// maxShown is how many bytes of a long line are shown, around the match.
	maxShown = 500
	// overlap is how much of a line that is longer than a chunk is searched twice, so that no match is cut in two.
	overlap = 1 << 10
)

// A line is one of a stream, without its escapes and its end.
type line struct {
	offset int64
	text   []byte
}

// eachLine visits the lines that a stream has now, from offset on, until visit returns false.
// It returns where its last unfinished line starts, and whether a part was overwritten before it could be read.
func (l *Log) eachLine(ctx context.Context, stream Stream, offset int64, visit func(line) bool) (resume int64, lost bool, err error) {
	end := l.Status().Written[stream]
	for offset < end {
		if ctx.Err() != nil {
			return offset, lost, context.Cause(ctx)
		}
		page, err := l.Page(stream, offset, chunkSize)
		if err != nil {
			return offset, lost, err
		}
		lost = lost || page.Offset > offset
		offset = page.Offset
		for raw := range bytes.Lines(page.Data) {
			finished := raw[len(raw)-1] == '\n'
			goesOn := !finished && page.Next() < page.End
			if goesOn && offset > page.Offset {
				break // the next chunk starts with this line
			}
			more := visit(line{offset, bytes.TrimRight(proc.Plain(raw), "\r\n")})
			switch {
			case !more, !finished && !goesOn:
				return offset, lost, nil
			case goesOn:
				offset += int64(len(raw) - overlap)
			default:
				offset += int64(len(raw))
			}
		}
	}
	return offset, lost, nil
}

// A Watch looks for a pattern in the output that has not been read, and in what follows.
type Watch struct {
	log     *Log
	pattern *regexp.Regexp
	from    [2]int64
	seen    [2]int64
}

// Watch starts a Watch.
func (l *Log) Watch(pattern *regexp.Regexp) *Watch {
	from := l.Status().ReadTo
	return &Watch{log: l, pattern: pattern, from: from, seen: from}
}

// Check returns the first line that matches, of those that have come or grown since the last call.
func (w *Watch) Check(ctx context.Context) (match string, found bool) {
	written := w.log.Status().Written
	for _, stream := range []Stream{Stdout, Stderr} {
		if found || written[stream] == w.seen[stream] {
			continue
		}
		w.seen[stream] = written[stream]
		// Whoever reads the output next gets the same error.
		w.from[stream], _, _ = w.log.eachLine(ctx, stream, w.from[stream], func(l line) bool {
			match, found = Match(w.pattern, l.text)
			return !found
		})
	}
	return match, found
}

// Match returns a line if it matches, shortened around the match if it is long.
func Match(pattern *regexp.Regexp, text []byte) (shown string, found bool) {
	if !pattern.Match(text) { // quicker than finding where
		return "", false
	}
	return shorten(text, pattern.FindIndex(text)[0]), true
}

func shorten(text []byte, around int) string {
	start := max(0, min(around-maxShown/2, len(text)-maxShown))
	end := min(len(text), start+maxShown)
	for start > 0 && start < end && !utf8.RuneStart(text[start]) {
		start++
	}
	for end < len(text) && end > start && !utf8.RuneStart(text[end]) {
		end--
	}
	shown := strings.ToValidUTF8(string(text[start:end]), "\uFFFD")
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return shown
}

// A Search asks for the lines of Stdout or Stderr that match.
type Search struct {
	Stream  Stream
	Offset  int64
	Pattern *regexp.Regexp
	Context int // lines before and after each
	Room    int
}

// Found is the answer to a Search.
type Found struct {
	// Text has the form of grep -b: the offset of each line, then ":" for a match or "-" for context, and "--" for a gap.
	Text    string
	Matches int   // whether or not they fit
	Shown   int   // of them
	Next    int64 // where the first match that did not fit starts
	Lost    bool  // a part was overwritten, and could not be searched
}

// Search reads the stream to its end, to count the matches that do not fit.
func (l *Log) Search(ctx context.Context, s Search) (Found, error) {
	r := report{Search: s}
	var err error
	_, r.found.Lost, err = l.eachLine(ctx, s.Stream, s.Offset, r.add)
	r.found.Text = r.text.String()
	return r.found, err
}

type report struct {
	Search
	found  Found
	text   strings.Builder
	before []line // since the last line that was shown, at most Context of them
	gap    bool   // a line before those was passed over
	after  int    // lines still to show behind the last match
}

func (r *report) add(l line) bool {
	shown, matches := Match(r.Pattern, l.text)
	full := r.found.Shown < r.found.Matches
	switch {
	case matches:
		r.found.Matches++
		if !full {
			r.addMatch(l.offset, shown)
		}
	case full:
	case r.after > 0 && r.write(contextLine(l)):
		r.after--
	default:
		r.after = 0
		r.before = append(r.before, l)
		if len(r.before) > r.Context {
			r.before = r.before[1:]
			r.gap = true
		}
	}
	return true
}

func (r *report) addMatch(offset int64, shown string) {
	var group strings.Builder
	if r.gap && r.Context > 0 && r.found.Shown > 0 {
		group.WriteString("--\n")
	}
	for _, l := range r.before {
		group.WriteString(contextLine(l))
	}
	match := fmt.Sprintf("%d:%s\n", offset, shown)
	// The first match is shown whatever the room, if need be alone, so that paging always moves on.
	if !r.write(group.String() + match) {
		if r.found.Shown > 0 {
			r.found.Next = offset
			return
		}
		r.write(clip.Head(match, r.Room))
	}
	r.found.Shown++
	r.before = nil
	r.gap = false
	r.after = r.Context
}

func contextLine(l line) string { return fmt.Sprintf("%d-%s\n", l.offset, shorten(l.text, 0)) }

// write adds text if it fits.
func (r *report) write(text string) bool {
	size := clip.Size(text)
	if size > r.Room {
		return false
	}
	r.Room -= size
	r.text.WriteString(text)
	return true
}
