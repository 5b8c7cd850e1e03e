package remote

import (
	"bytes"
	"io"
	"strconv"
	"sync"

	"github.com/mcps/mcps/internal/system/background"
)

// A stream passes output on, except for the supervisor's last line, which holds the script's status.
type stream struct {
	ended   chan struct{} // closed at that line, or at the end of the output
	drained chan struct{} // closed at the end of the output

	mu      sync.Mutex
	end     []byte    // starts that line; nil if none is expected any more
	to      io.Writer // io.Discard once it has been detached
	pending []byte    // may be the start of that line
	status  int
	marked  bool
}

func follow(from io.Reader, to io.Writer, end []byte) *stream {
	s := &stream{to: to, end: end, ended: make(chan struct{}), drained: make(chan struct{})}
	background.Go(func() {
		defer close(s.drained)
		_, _ = io.Copy(s, from) // the session tells how it ended
		s.detach()
		if _, marked := s.result(); !marked {
			close(s.ended)
		}
	})
	return s
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.end == nil {
		s.pass(data)
		return len(data), nil
	}
	s.pending = append(s.pending, data...)
	safe := s.markerStart()
	s.pass(s.pending[:safe])
	s.pending = append(s.pending[:0], s.pending[safe:]...)
	line, rest, complete := bytes.Cut(s.pending, []byte("\n"))
	if complete {
		s.status, _ = strconv.Atoi(string(bytes.TrimSpace(line[len(s.end):]))) // the supervisor wrote it
		s.marked = true
		s.end = nil
		s.pending = nil
		s.pass(rest)
		close(s.ended)
	}
	return len(data), nil
}

// markerStart returns where the last line starts in pending, or may yet turn out to. Only that much is held back,
// so that the output of a running job is seen at once.
func (s *stream) markerStart() int {
	if i := bytes.Index(s.pending, s.end); i >= 0 {
		return i
	}
	start := max(0, len(s.pending)-len(s.end))
	for !bytes.HasPrefix(s.end, s.pending[start:]) {
		start++
	}
	return start
}

func (s *stream) pass(data []byte) {
	_, _ = s.to.Write(data) // a script must not block on a writer that has failed
}

// result returns the script's status, if that has come.
func (s *stream) result() (status int, marked bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status, s.marked
}

// detach writes what was held back, and discards whatever follows.
func (s *stream) detach() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pass(s.pending)
	s.to = io.Discard
}
