package terminal

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

const (
	// maxLine is how much of a line is held for the program to change. A longer one is written in parts.
	maxLine = 16 << 10
	// secondHalf fills the second column of a wide character.
	secondHalf = -1
)

// A transcript follows the cursor within one line, as prompts and progress bars move it, and writes the line when it ends.
// The emulator cannot do this: it cuts lines at its width, and keeps few of them.
type transcript struct {
	to     io.Writer
	parser *ansi.Parser
	out    []byte

	line    []rune
	column  int
	written string // the part of the line that a flush has written
	// fullScreen is set on the alternate screen, which has no lines to keep.
	fullScreen bool
	// redrawn is set when the cursor jumps to another line, after which only the screen makes sense.
	redrawn bool
}

func newTranscript(to io.Writer) *transcript {
	t := &transcript{to: to, parser: ansi.NewParser()}
	t.parser.SetHandler(ansi.Handler{Print: t.print, Execute: t.control, HandleCsi: t.sequence})
	return t
}

func (t *transcript) write(data []byte) {
	for _, b := range data {
		// A stray start of a title or the like must not swallow all the lines after it.
		if b == '\n' && t.parser.State() != parser.GroundState {
			t.parser.Reset()
		}
		t.parser.Advance(b)
	}
	t.send()
}

// flush writes the unfinished line, which may still grow.
func (t *transcript) flush() {
	t.out = append(t.out, t.unwritten()...)
	if len(t.line) > 0 {
		t.written = t.text()
	}
	t.send()
}

func (t *transcript) send() {
	if len(t.out) > 0 {
		_, _ = t.to.Write(t.out) // the reader of the transcript learns of a failure
		t.out = t.out[:0]
	}
}

// unwritten returns what the line adds to the transcript. One that changed after a flush is written anew.
func (t *transcript) unwritten() string {
	text := t.text()
	if rest, grown := strings.CutPrefix(text, t.written); grown {
		return rest
	}
	if text == "" {
		return ""
	}
	return "\n" + text
}

func (t *transcript) text() string {
	text := make([]byte, 0, len(t.line))
	for _, r := range t.line {
		if r != secondHalf {
			text = utf8.AppendRune(text, r)
		}
	}
	return string(text)
}

func (t *transcript) endLine(ending string) {
	t.out = append(t.out, t.unwritten()...)
	t.out = append(t.out, ending...)
	t.line = t.line[:0]
	t.column = 0
	t.written = ""
}

func (t *transcript) print(r rune) {
	if t.fullScreen {
		return
	}
	if t.column >= maxLine {
		t.endLine("")
	}
	t.put(r)
	if r >= utf8.RuneSelf && ansi.StringWidth(string(r)) == 2 {
		t.put(secondHalf)
	}
}

func (t *transcript) put(r rune) {
	for len(t.line) <= t.column {
		t.line = append(t.line, ' ')
	}
	t.line[t.column] = r
	t.column++
}

func (t *transcript) control(b byte) {
	if t.fullScreen {
		return
	}
	switch b {
	case '\n', '\v', '\f':
		t.endLine("\n")
	case '\r':
		t.column = 0
	case '\b':
		t.column = max(0, t.column-1)
	case '\t':
		t.print('\t')
	}
}

// sequence applies a control sequence of ECMA-48, by its final letter.
func (t *transcript) sequence(cmd ansi.Cmd, params ansi.Params) {
	if cmd.Prefix() == '?' && (cmd.Final() == 'h' || cmd.Final() == 'l') {
		params.ForEach(0, func(_, mode int, _ bool) {
			if mode == 1047 || mode == 1049 { // the alternate screen
				t.fullScreen = cmd.Final() == 'h'
			}
		})
	}
	if t.fullScreen || cmd.Prefix() != 0 || cmd.Intermediate() != 0 {
		return
	}
	first, _, _ := params.Param(0, 0)
	count := min(max(first, 1), Columns)
	at := min(t.column, len(t.line))
	switch cmd.Final() {
	case 'C': // forward
		t.column = min(t.column+count, maxLine)
	case 'D': // back
		t.column = max(0, t.column-count)
	case 'G': // to a column
		t.column = count - 1
	case 'P': // delete characters
		t.line = slices.Delete(t.line, at, min(at+count, len(t.line)))
	case '@': // insert blanks
		if len(t.line) < maxLine {
			t.line = slices.Insert(t.line, at, slices.Repeat([]rune{' '}, count)...)
		}
	case 'X': // erase characters
		t.blank(at, at+count)
	case 'K', 'J': // erase in the line, or in the screen: after the cursor, before it, or all
		switch first {
		case 0:
			t.line = t.line[:at]
		case 1:
			t.blank(0, at+1)
		default:
			t.line = t.line[:0]
		}
	case 'A', 'B', 'E', 'F', 'H', 'd', 'f': // to another line
		t.redrawn = true
		if len(t.line) > 0 {
			t.endLine("\n")
		}
	}
}

func (t *transcript) blank(from, to int) {
	for i := from; i < min(to, len(t.line)); i++ {
		t.line[i] = ' '
	}
}
