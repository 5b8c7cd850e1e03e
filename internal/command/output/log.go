// Package output keeps what a command prints, so that it can be read as it arrives, paged and searched.
package output

import (
	"cmp"
	"io"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

// chunkSize is how much of a spool is read at a time.
const chunkSize = 1 << 20

// A Stream names a part of a Log.
type Stream int

// The streams.
const (
	Stdout Stream = iota
	Stderr
	Both // the two in the order of their arrival
)

func (s Stream) String() string { return [...]string{"stdout", "stderr", "both"}[s] }

// Limits bound a Log.
type Limits struct {
	Result clip.Limit
	Kept   int64 // the newest bytes of each stream
	Quota  int   // bytes of each stream that are accepted at all; 0 for any number
}

// A Log is the output of one command. It is safe for concurrent use.
type Log struct {
	limits Limits

	mu     sync.Mutex
	spools [3]spool
	// Most commands use one stream, so Both has nothing of its own until the second is used.
	// Its start is the first leadSize bytes of the stream lead, and its spool holds the rest.
	lead     Stream
	leadSize int64
	capped   bool
	readTo   [2]int64
	// first, if set, gathers the first Unread as it arrives, so that it has the start even of output that outgrows its spool.
	first     *[2]*view
	lastWrite time.Time
}

// New returns an empty Log.
func New(limits Limits) *Log {
	l := &Log{limits: limits, lastWrite: time.Now()}
	for i := range l.spools {
		l.spools[i].size = limits.Kept
	}
	return l
}

// Expect says, before anything is written, that the first Unread will be asked for in the given form.
func (l *Log) Expect(asBase64 bool) {
	l.first = &[2]*view{l.newView(0, asBase64), l.newView(0, asBase64)}
}

func (l *Log) newView(start int64, asBase64 bool) *view {
	size := proc.CaptureSize(l.limits.Result)
	if l.limits.Quota > 0 {
		size = min(size, l.limits.Quota)
	}
	return &view{capture: proc.NewCapture(size), size: size, start: start, exact: asBase64}
}

// Writer returns the writer for Stdout or Stderr. It never fails.
func (l *Log) Writer(stream Stream) io.Writer { return writer{l, stream} }

type writer struct {
	log    *Log
	stream Stream
}

func (w writer) Write(data []byte) (int, error) {
	w.log.write(w.stream, data)
	return len(data), nil
}

func (l *Log) write(stream Stream, data []byte) {
	if len(data) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastWrite = time.Now()
	if l.first != nil {
		l.first[stream].write(data)
	}
	if left := int64(l.limits.Quota) - l.spools[stream].end; l.limits.Quota > 0 && int64(len(data)) > left {
		data = data[:left]
		l.capped = true
	}
	l.spools[stream].write(data)
	if l.leadSize == 0 {
		l.lead = stream
	}
	if stream == l.lead && l.spools[Both].end == 0 {
		l.leadSize += int64(len(data))
	} else {
		l.spools[Both].write(data)
	}
}

// Page returns at most n bytes of a stream from offset on. A negative offset counts from the end.
func (l *Log) Page(stream Stream, offset int64, n int) (Page, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	end := l.spools[stream].end
	if stream == Both {
		end += l.leadSize
	}
	if offset < 0 {
		offset = max(0, end+offset)
	}
	if stream != Both {
		return l.spools[stream].page(offset, n)
	}
	var start Page
	if offset < l.leadSize {
		var err error
		start, err = l.spools[l.lead].page(offset, n)
		if err != nil {
			return Page{}, err
		}
		start.Data = start.Data[:max(0, min(start.Next(), l.leadSize)-start.Offset)]
		start.End = end
	}
	rest, err := l.spools[Both].page(max(0, offset-l.leadSize), n-len(start.Data))
	rest.Offset += l.leadSize
	rest.End = end
	// If the rest does not follow on, what lay between is lost, and the start is too old to show.
	if len(start.Data) == 0 || rest.Offset > l.leadSize {
		return rest, err
	}
	start.Data = append(start.Data, rest.Data...)
	return start, err
}

// A Status is how a Log stands.
type Status struct {
	ReadTo  [2]int64      // by Unread, in Stdout and Stderr
	Written [2]int64      // to them
	Capped  bool          // output went past the quota
	Quiet   time.Duration // since the last write
}

// Status returns how the Log stands now.
func (l *Log) Status() Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Status{
		ReadTo: l.readTo, Written: [2]int64{l.spools[Stdout].end, l.spools[Stderr].end}, Capped: l.capped, Quiet: time.Since(l.lastWrite),
	}
}

// Size returns the bytes that Stdout and Stderr keep.
func (l *Log) Size() int64 {
	written := l.Status().Written
	return min(written[Stdout], l.limits.Kept) + min(written[Stderr], l.limits.Kept)
}

// Close discards the output, and any that follows.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.first = nil
	for i := range l.spools {
		l.spools[i].close()
	}
}

// An Excerpt is new output as a result shows it.
type Excerpt struct {
	proc.Output
	Lost      bool  // a part was overwritten before it was read
	Unkept    error // why the rest cannot be read later, or nil
	Capped    bool  // the quota has cut it
	Collapsed bool  // frames of a progress bar were left out
}

// Unread returns the output that has come since the last call, in at most room characters.
// Unless final is set, half a character is left for the next call.
func (l *Log) Unread(room int, asBase64, final bool) (Excerpt, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var views [2]*view
	e := Excerpt{Capped: l.capped, Unkept: cmp.Or(l.spools[Stdout].err, l.spools[Stderr].err)}
	if l.first != nil {
		views = *l.first
		l.first = nil
		l.readTo = [2]int64{l.spools[Stdout].end, l.spools[Stderr].end}
	} else {
		for _, stream := range []Stream{Stdout, Stderr} {
			from := l.readTo[stream]
			var err error
			views[stream], err = l.readOn(stream, asBase64, final)
			if err != nil {
				return e, err
			}
			e.Lost = e.Lost || views[stream].start > from
		}
	}
	e.Output = proc.Render(views[Stdout].finish(), views[Stderr].finish(), room, asBase64)
	e.StdoutOffset = views[Stdout].offsetOf(e.StdoutOffset)
	e.StderrOffset = views[Stderr].offsetOf(e.StderrOffset)
	e.Truncated = e.Truncated || e.Lost || e.Capped
	e.Collapsed = views[Stdout].collapsed || views[Stderr].collapsed
	return e, nil
}

// readOn gathers a stream from where it was last read.
func (l *Log) readOn(stream Stream, asBase64, final bool) (*view, error) {
	var v *view
	for {
		page, err := l.spools[stream].page(l.readTo[stream], chunkSize)
		if err != nil {
			return nil, err
		}
		if v == nil {
			v = l.newView(page.Offset, asBase64)
		}
		last := page.Next() == page.End
		if last && !final && !asBase64 {
			page.Data = proc.Whole(page.Data)
		}
		v.write(page.Data)
		l.readTo[stream] = page.Next()
		if last {
			return v, nil
		}
	}
}
