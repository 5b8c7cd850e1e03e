package remote

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// maxGreeting bounds the text that is passed over.
const maxGreeting = 64 << 10

// A greetingFilter passes over the text that a login script prints before the SFTP server starts.
// The server's first packet begins with its length, whose first byte is NUL, and no text holds one.
type greetingFilter struct {
	from   *bufio.Reader
	passed bool

	mu       sync.Mutex
	greeting []byte
}

func skipGreeting(from io.Reader) *greetingFilter {
	return &greetingFilter{from: bufio.NewReader(from)}
}

func (g *greetingFilter) Read(p []byte) (int, error) {
	for size := 0; !g.passed; size++ {
		b, err := g.from.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case b == 0:
			g.passed = true
			_ = g.from.UnreadByte() // it cannot fail after a ReadByte
		case size == maxGreeting:
			return 0, errors.New("the text does not end")
		default:
			g.mu.Lock()
			g.greeting = append(g.greeting, b)
			g.mu.Unlock()
		}
	}
	return g.from.Read(p)
}

// cause names the greeting and its likely source, or is empty.
func (g *greetingFilter) cause() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.greeting) == 0 {
		return ""
	}
	return fmt.Sprintf("the login prints %.80q before SFTP starts, as a script such as .bashrc or a forced command does",
		strings.TrimSpace(string(g.greeting)))
}
