// Package terminal stands where a person's terminal would: it shows what a program draws, and types for the model.
//
// A program's output goes two ways. A transcript keeps its lines, each as it
// stood when it was finished and never wrapped. An emulator keeps the screen,
// for programs that draw on all of it.
package terminal

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"github.com/mcps/mcps/internal/system/background"
)

// What programs are told about the terminal. It is wide so that few of them wrap or shorten their lines.
const (
	Type    = "xterm-256color"
	Rows    = 40
	Columns = 160
)

// A Terminal is written to by a program. It is safe for concurrent use.
type Terminal struct {
	input *inputQueue

	mu         sync.Mutex
	emulator   *vt.Emulator // nil once the Terminal is closed
	transcript *transcript
	partial    []byte
	final      Screen
	changed    bool // since the last Look
	lastOutput time.Time
	lastInput  time.Time
}

// A Screen is what a person would see.
type Screen struct {
	Text        string // empty unless the program has drawn, rather than printed lines
	Row, Column int    // of the cursor, from 1
	// Complete says that the screen also shows the transcript's new lines, which then only repeat its frames.
	Complete bool
}

// New returns a Terminal that writes its transcript to lines. Its owner closes it.
func New(lines io.Writer) *Terminal {
	t := &Terminal{emulator: vt.NewEmulator(Columns, Rows), transcript: newTranscript(lines), input: newInputQueue(), lastOutput: time.Now()}
	t.emulator.SetScrollbackSize(1) // enough to tell whether anything has scrolled away
	// The emulator repeats these as often as they ask, so that one stray sequence could keep it busy for minutes.
	for _, final := range "bIZ" {
		t.emulator.RegisterCsiHandler(int(final), func(params ansi.Params) bool {
			count, _, _ := params.Param(0, 1)
			return count > Rows*Columns
		})
	}
	// The emulator's own output is what is typed, and its answers to a program's questions.
	emulator := t.emulator // which Close takes away
	background.Go(func() { t.input.fill(emulator) })
	return t
}

// Write takes the program's output.
func (t *Terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.emulator != nil {
		text := t.validText(data)
		t.transcript.write(text)
		t.draw(text)
		t.changed = true
		t.lastOutput = time.Now()
	}
	return len(data), nil
}

// validText replaces the bytes that are not UTF-8, which the parsers would take for controls that swallow what follows.
// Half a character is held for the next write.
func (t *Terminal) validText(data []byte) []byte {
	if len(t.partial) > 0 {
		data = append(t.partial, data...)
	}
	whole := len(data)
	for i := max(0, len(data)-utf8.UTFMax+1); i < len(data); i++ {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			whole = i
			break
		}
	}
	t.partial = bytes.Clone(data[whole:])
	if utf8.Valid(data[:whole]) {
		return data[:whole]
	}
	return bytes.ToValidUTF8(data[:whole], []byte("\uFFFD"))
}

func (t *Terminal) draw(data []byte) {
	// Output is anybody's bytes. If they make the emulator panic, a wrong screen is better than a dead server.
	defer func() { _ = recover() }()
	// Of a flood of plain lines only the last screenful matters. The first line may end an escape sequence.
	if excess := bytes.Count(data, []byte("\n")) - 2*Rows; excess > 1 && bytes.IndexByte(data, ansi.ESC) < 0 {
		_, _ = t.emulator.Write(data[:bytes.IndexByte(data, '\n')+1])
		for range excess {
			data = data[bytes.IndexByte(data, '\n')+1:]
		}
	}
	_, _ = t.emulator.Write(data) // it fails only when closed
}

// Flush writes the unfinished line to the transcript.
func (t *Terminal) Flush() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.emulator != nil {
		t.transcript.flush()
	}
}

// Look flushes, and returns the screen.
func (t *Terminal) Look() Screen {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed = false
	if t.emulator == nil {
		screen := t.final
		t.final = Screen{}
		return screen
	}
	t.transcript.flush()
	screen := t.screen()
	t.transcript.redrawn = false
	t.emulator.ClearScrollback()
	return screen
}

func (t *Terminal) screen() Screen {
	if !t.emulator.IsAltScreen() && !t.transcript.redrawn {
		return Screen{}
	}
	cursor := t.emulator.CursorPosition()
	return Screen{
		Text: strings.TrimRight(t.emulator.String(), " \n"), Row: cursor.Y + 1, Column: cursor.X + 1,
		Complete: !t.emulator.IsAltScreen() && t.emulator.ScrollbackLen() == 0,
	}
}

// Unwritten returns the new text that is not in the transcript: the screen if it was drawn on, or else the unfinished line.
func (t *Terminal) Unwritten() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !t.changed:
		return ""
	case t.emulator == nil:
		return t.final.Text
	case t.emulator.IsAltScreen() || t.transcript.redrawn:
		return t.screen().Text
	}
	return t.transcript.unwritten()
}

// Activity is what can be told of a program from the outside.
type Activity struct {
	Changed    bool          // there is output since the last Look
	Quiet      time.Duration // since the last output or input
	Unanswered bool          // nothing has followed the last input
	FullScreen bool
	AtPrompt   bool // the cursor stands after some text, or on a screen that was drawn
}

// Activity returns how the terminal stands now.
func (t *Terminal) Activity() Activity {
	t.mu.Lock()
	defer t.mu.Unlock()
	a := Activity{
		Changed:    t.changed,
		Quiet:      min(time.Since(t.lastOutput), time.Since(t.lastInput)),
		Unanswered: t.lastInput.After(t.lastOutput),
	}
	if t.emulator != nil {
		a.FullScreen = t.emulator.IsAltScreen()
		a.AtPrompt = a.FullScreen || t.transcript.redrawn || t.transcript.column > 0
	}
	return a
}

// Close finishes the transcript and frees the emulator. The last screen is kept for one Look.
func (t *Terminal) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.emulator == nil {
		return
	}
	t.transcript.flush()
	t.final = t.screen()
	t.emulator.Close()
	t.emulator = nil
	t.transcript = nil
}
