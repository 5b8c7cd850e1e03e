package proxy

import (
	"bytes"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// maxLine is how many bytes of a line are read. Secrets are hidden in those before the line is cut to shownLine characters.
	maxLine   = 16 << 10
	shownLine = 2000
)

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
	text = clip.Abbreviate(s.secrets.Text(text), shownLine)
	w.line = w.line[:0]
	if text == "" {
		return
	}
	s.pool.options.Log.Info(text, "server", s.Name, "stream", "stderr")
	if s.hooks.Stderr != nil {
		s.hooks.Stderr(text)
	}
}
