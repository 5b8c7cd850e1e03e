package remote

import (
	"bytes"
	"io"
	"strconv"
	"sync"
)

// A stream passes output on until the supervisor's last line, and discards what follows.
type stream struct {
	end   []byte        // starts that line; nil if none is expected
	ended chan struct{} // closed at that line, or at the end of the output

	mu      sync.Mutex
	to      io.Writer // nil when it has been detached
	pending []byte    // may be the start of that line
	status  int
	marked  bool
}

func follow(from io.Reader, to io.Writer, end []byte) *stream {
	s := &stream{to: to, end: end, ended: make(chan struct{})}
	go func() {
		_, _ = io.Copy(s, from) // the session tells how it ended
		if _, marked := s.detach(); !marked {
			close(s.ended)
		}
	}()
	return s
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.to == nil {
		return len(data), nil
	}
	s.pending = append(s.pending, data...)
	// The last bytes are held back, since they may be the start of the end line.
	safe := max(0, len(s.pending)-len(s.end))
	if i := bytes.Index(s.pending, s.end); s.end != nil && i >= 0 {
		safe = i
	}
	_, _ = s.to.Write(s.pending[:safe]) // a capture does not fail
	s.pending = append(s.pending[:0], s.pending[safe:]...)
	if rest, ok := bytes.CutPrefix(s.pending, s.end); ok && s.end != nil {
		if number, _, complete := bytes.Cut(rest, []byte("\n")); complete {
			s.status, _ = strconv.Atoi(string(bytes.TrimSpace(number))) // the supervisor wrote it
			s.to = nil
			s.pending = nil
			s.marked = true
			close(s.ended)
		}
	}
	return len(data), nil
}

// detach writes what was held back and lets go of the writer. It returns the script's status, if that has come.
func (s *stream) detach() (status int, marked bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.to != nil {
		_, _ = s.to.Write(s.pending)
		s.to = nil
	}
	return s.status, s.marked
}
