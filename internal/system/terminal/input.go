package terminal

import (
	"errors"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mcps/mcps/internal/system/background"
)

const (
	// MaxInput is the most bytes that may be typed at once, or wait for the program to read them.
	MaxInput = 64 << 10
	// keyPause sets a key apart from what went before. Without it programs take Escape and a letter for
	// one key, and text and Enter for a paste.
	keyPause = 60 * time.Millisecond
)

var errBacklog = errors.New("the program has not read what was typed before; wait for it with read_job")

// Connect passes what is typed on to the program's input, until the Terminal is closed.
func (t *Terminal) Connect(input io.Writer) { background.Go(func() { t.input.drain(input) }) }

// Send types text, with Enter for each line end, and then presses keys.
func (t *Terminal) Send(text string, keys []Key) error {
	if t.input.backlog() > MaxInput {
		return errBacklog
	}
	if text != "" {
		typed := strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(text)
		if IsIndentedBlock(typed) && !t.Activity().FullScreen {
			t.paste(typed)
		} else {
			t.whileOpen(func() { t.emulator.SendText(typed) })
		}
	}
	pause := text != ""
	for _, key := range keys {
		if pause {
			time.Sleep(keyPause)
		}
		t.whileOpen(func() { t.emulator.SendKey(key.event) })
		pause = key.isEscape()
	}
	return nil
}

// IsIndentedBlock reports whether text has an indented line after its first, and no key but Enter and Tab. Send pastes such a text.
func IsIndentedBlock(text string) bool {
	text = strings.ReplaceAll(text, "\n", "\r")
	isKey := func(r rune) bool { return unicode.IsControl(r) && r != '\r' && r != '\t' }
	return (strings.Contains(text, "\r ") || strings.Contains(text, "\r\t")) && !strings.ContainsFunc(text, isKey)
}

// paste gives a block to a prompt as a person would. Python's and IPython's indent what is typed a second time, and bash
// completes at each tab. A pasted line end enters nothing, so the last one is typed.
func (t *Terminal) paste(typed string) {
	block, entered := strings.CutSuffix(typed, "\r")
	t.whileOpen(func() { t.emulator.Paste(block) })
	if entered {
		time.Sleep(keyPause)
		t.whileOpen(func() { t.emulator.SendText("\r") })
	}
}

func (t *Terminal) whileOpen(send func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.emulator != nil {
		send()
		t.lastInput = time.Now()
	}
}

// An inputQueue lies between the emulator and the program, so that one which does not read blocks nobody.
type inputQueue struct {
	arrived chan struct{} // closed when the emulator is

	mu      sync.Mutex
	waiting []byte
	writing int
}

func newInputQueue() *inputQueue { return &inputQueue{arrived: make(chan struct{}, 1)} }

func (q *inputQueue) backlog() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting) + q.writing
}

func (q *inputQueue) fill(from io.Reader) {
	defer close(q.arrived)
	_, _ = io.Copy(q, from) // it ends when the emulator is closed
}

func (q *inputQueue) Write(data []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	// Send stops well below this. Only a program that asks questions and never reads the answers loses any.
	if len(q.waiting) < 4*MaxInput {
		q.waiting = append(q.waiting, data...)
	}
	select {
	case q.arrived <- struct{}{}:
	default:
	}
	return len(data), nil
}

func (q *inputQueue) drain(to io.Writer) {
	for range q.arrived {
		for data := q.take(); len(data) > 0; data = q.take() {
			_, _ = to.Write(data) // the job's status tells of a program that has gone
		}
	}
}

func (q *inputQueue) take() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	data := q.waiting
	q.waiting = nil
	q.writing = len(data)
	return data
}
