package proxy

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	keptLines = 500
	// maxLine is how many bytes of a line are read. Secrets are hidden in those before the line is cut to shownLine characters.
	maxLine   = 16 << 10
	shownLine = 2000
)

// A stderrLog keeps the last lines that a server's children have printed.
type stderrLog struct {
	mu    sync.Mutex
	lines []Problem
}

// Log returns the last lines of the server's stderr, oldest first and without secrets.
func (s *Server) Log() []Problem {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return slices.Clone(s.log.lines)
}

// A stderrWriter takes one child's stderr, line by line.
type stderrWriter struct {
	server *Server
	line   []byte
}

func (w *stderrWriter) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			w.endLine()
		}
	}
	return len(data), nil
}

func (w *stderrWriter) endLine() {
	s := w.server
	text, _ := proc.Text(bytes.TrimRight(w.line, "\r\n"), 2*maxLine)
	text = tool.Abbreviate(s.secrets.Text(text), shownLine)
	w.line = w.line[:0]
	if text == "" {
		return
	}
	s.pool.options.Log.Info(text, "server", s.Name, "stream", "stderr")
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.lines = append(s.log.lines[max(0, len(s.log.lines)+1-keptLines):], Problem{time.Now(), text})
}
