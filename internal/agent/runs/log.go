package runs

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sort"
	"sync"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/system/proc"
)

const (
	maxLog  = 256 << 20
	maxLine = 32 << 20
)

// A Log names one of a run's files.
type Log string

// The logs of a run.
const (
	Stdout   Log = "stdout.log"
	Stderr   Log = "stderr.log"
	Readable Log = "readable.log"
)

// An Extent says how much a log holds.
type Extent struct {
	Bytes int64 `json:"bytes"`
	Lines int   `json:"lines"`
	Lost  int64 `json:"lost_bytes"` // past maxLog, or refused by the disk
}

type logFile struct {
	file    *os.File
	mu      sync.Mutex
	written Extent
	midLine bool
}

// Write never fails, so that a full disk does not end the run.
func (l *logFile) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var n int
	if l.written.Lost == 0 {
		n, _ = l.file.Write(data[:min(int64(len(data)), maxLog-l.written.Bytes)]) // Lost tells of an error
	}
	l.written.Bytes += int64(n)
	l.written.Lost += int64(len(data) - n)
	l.written.Lines += bytes.Count(data[:n], []byte("\n"))
	if n > 0 {
		l.midLine = data[n-1] != '\n'
	}
	return len(data), nil
}

func (l *logFile) extent() Extent {
	l.mu.Lock()
	defer l.mu.Unlock()
	extent := l.written
	if l.midLine {
		extent.Lines++
	}
	return extent
}

func (r *Run) createLogs() error {
	r.logs = map[Log]*logFile{}
	for _, name := range []Log{Stdout, Stderr, Readable} {
		file, err := os.OpenFile(filepath.Join(r.folder, string(name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		r.logs[name] = &logFile{file: file}
	}
	return nil
}

func (r *Run) closeLogs() {
	for _, log := range r.logs {
		log.file.Close()
	}
	r.logs = nil
}

// A splitter is a writer that hands on whole lines.
type splitter struct {
	limit   int
	each    func(line []byte)
	pending []byte
	size    int
}

func (s *splitter) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		s.size += len(part)
		if s.size <= s.limit {
			s.pending = append(s.pending, part...)
		}
		if part[len(part)-1] == '\n' {
			s.flush()
		}
	}
	return len(data), nil
}

func (s *splitter) flush() {
	switch {
	case s.size > s.limit:
		s.each(fmt.Appendf(nil, "[a line of %d bytes, which only the raw log has]", s.size))
	case s.size > 0:
		s.each(bytes.TrimRight(s.pending, "\r\n"))
	}
	s.pending = nil
	s.size = 0
}

// An Excerpt is a part of a log.
type Excerpt struct {
	Text       string
	Lines      int
	Start, End int64 // in bytes
	Of         Extent
}

// Page returns at most lines lines of a log from a byte offset on, in at most room characters.
func (r *Run) Page(log Log, offset int64, lines, room int) (Excerpt, error) {
	record := r.Record()
	extent := record.Logs[log]
	if offset > extent.Bytes {
		return Excerpt{}, fmt.Errorf("offset is past the end of this log, which has %d bytes", extent.Bytes)
	}
	raw, err := r.readLog(log, offset, min(int64(room), extent.Bytes-offset))
	if offset+int64(len(raw)) < extent.Bytes || record.Status == Running {
		if whole := proc.Whole(raw); len(whole) > 0 {
			raw = whole
		}
	}
	size := 0
	for line := range bytes.Lines(raw) {
		lines--
		if lines >= 0 {
			size += len(line)
		}
	}
	text, used := proc.Text(raw[:size], room)
	// A page ends with a whole line, unless not even one fits.
	if cut := bytes.LastIndexByte(raw[:used], '\n') + 1; cut > 0 && offset+int64(used) < extent.Bytes {
		text, used = proc.Text(raw[:cut], room)
	}
	return excerpt(text, raw[:used], offset, extent), err
}

// Tail returns at most the last lines lines of a log, in at most room characters.
func (r *Run) Tail(log Log, lines, room int) (Excerpt, error) {
	extent := r.Record().Logs[log]
	size := min(int64(room), extent.Bytes)
	raw, err := r.readLog(log, extent.Bytes-size, size)
	// The earliest start from which the rest fits in room.
	start := sort.Search(len(raw), func(i int) bool {
		_, used := proc.Text(raw[i:], room)
		return used == len(raw)-i
	})
	// A part of a line is shown only if not even one fits.
	if start > 0 || size < extent.Bytes {
		start += bytes.IndexByte(bytes.TrimSuffix(raw[start:], []byte("\n")), '\n') + 1
		for start < len(raw) && !utf8.RuneStart(raw[start]) {
			start++
		}
	}
	for extra := countLines(raw[start:]) - lines; extra > 0; extra-- {
		start += bytes.IndexByte(raw[start:], '\n') + 1
	}
	text, used := proc.Text(raw[start:], room)
	return excerpt(text, raw[start:start+used], extent.Bytes-size+int64(start), extent), err
}

func excerpt(text string, raw []byte, start int64, of Extent) Excerpt {
	return Excerpt{Text: text, Lines: countLines(raw), Start: start, End: start + int64(len(raw)), Of: of}
}

func countLines(raw []byte) (n int) {
	for range bytes.Lines(raw) {
		n++
	}
	return n
}

func (r *Run) readLog(log Log, offset, size int64) ([]byte, error) {
	file, err := os.Open(filepath.Join(r.folder, string(log)))
	if err != nil {
		return nil, fmt.Errorf("the log cannot be read: %w", err)
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset, size))
}
