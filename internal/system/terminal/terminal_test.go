package terminal

import (
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// show writes the parts to a terminal, with a Look after each.
func show(parts ...string) (transcript string, last Screen) {
	var lines strings.Builder
	t := New(&lines)
	defer t.Close()
	for _, part := range parts {
		_, _ = t.Write([]byte(part))
		last = t.Look()
	}
	return lines.String(), last
}

func TestALineIsKeptAsItStoodAtItsEnd(t *testing.T) {
	long := strings.Repeat("é", 3*maxLine)
	for output, want := range map[string]string{
		"\x1b[1ma\x1b[0m\tb\r\n":                    "a\tb\n",
		" 10%\r 50%\r100%\r\ndone":                  "100%\ndone",
		">>> a\x1b[5D>>> ab\x1b[6D>>> abc\r\n":      ">>> abc\n",
		"old\x1b[1G\x1b[0Jname: \x1b[7Gx":           "name: x",
		"abd\b\x1b[@c\r\x1b[P":                      "bcd",
		"日本\b\b語":                                   "日語",
		"a\r\n\x1b[?1049hdrawn\r\n\x1b[?1049lb\r\n": "a\nb\n",
		long + "\r\n":                               long + "\n",
		"caf\xe9\r\n\x9dnext\r\n":                   "caf\uFFFD\n\uFFFDnext\n",
		"a\x1b]never ended\r\nnext":                 "a\nnext",
	} {
		got, screen := show(output)
		servetest.Equal(t, []string{got, screen.Text}, []string{want, ""})
	}
}

func TestAnUnfinishedLineIsWrittenOnce(t *testing.T) {
	got, _ := show("Name: ", "", "Ann\r\n10%", "\r\x1b[K", "99%\r\n")
	servetest.Equal(t, got, "Name: Ann\n10%\n99%\n")
}

func TestAProgramThatDrawsGivesItsScreen(t *testing.T) {
	_, screen := show("\x1b[?1049h\x1b[2;3Hmiddle\x1b[1;1Htop")
	servetest.Equal(t, screen, Screen{Text: "top\n  middle", Row: 1, Column: 4})
	_, screen = show("> a\r\n  b\r\n", "\x1b[2A  a\r\n> b\r\n")
	servetest.Equal(t, screen, Screen{Text: "  a\n> b", Row: 3, Column: 1, Complete: true})
	_, screen = show(strings.Repeat("x\r\n", Rows) + "\x1b[Ay")
	servetest.Equal(t, screen.Complete, false)
}

func TestHowOutputIsSplitChangesNothing(t *testing.T) {
	pieces := []string{"a", "é", "日", "\r", "\r\n", "\b", "\x1b[K", "\x1b[31m", "\x1b[2D", strings.Repeat("y\r\n", 3*Rows)}
	servetest.Property(t, func(t *rapid.T) {
		output := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "") + "\x1b[H"
		wantLines, wantScreen := show(output)
		var lines strings.Builder
		terminal := New(&lines)
		for chunk := range slices.Chunk([]byte(output), rapid.IntRange(1, 9).Draw(t, "size")) {
			_, _ = terminal.Write(chunk)
		}
		terminal.Close()
		if screen := terminal.Look(); lines.String() != wantLines || screen != wantScreen {
			t.Fatalf("got %q and %+v, want %q and %+v", &lines, screen, wantLines, wantScreen)
		}
	})
}

func TestKeysAndAnswersReachTheProgram(t *testing.T) {
	terminal := New(io.Discard)
	defer terminal.Close()
	program, input := io.Pipe()
	terminal.Connect(input)
	expect := func(want string) {
		t.Helper()
		got := make([]byte, len(want))
		_, err := io.ReadFull(program, got)
		servetest.Must(t, err)
		servetest.Equal(t, string(got), want)
	}
	keys, err := ParseKeys([]string{"Enter", "Ctrl+C, C-d ^Z", "ArrowUp", "page down", ",", " ", "Q", "shift+a", "alt+x", "F2", "shift+tab"})
	servetest.Must(t, err)
	servetest.Must(t, terminal.Send("a\nb\r\n", keys))
	expect("a\rb\r\r\x03\x04\x1a\x1b[A\x1b[6~, QA\x1bx\x1bOQ\x1b[Z")

	_, _ = terminal.Write([]byte("ab\x1b[6n\x1b[?1h")) // where is the cursor? And arrows are to be sent the other way.
	keys, _ = ParseKeys([]string{"up"})
	servetest.Must(t, terminal.Send("", keys))
	expect("\x1b[1;3R\x1bOA")

	for _, name := range []string{"hunter2", "ctrl+1", "F13"} {
		_, err := ParseKeys([]string{name})
		servetest.Contains(t, err.Error(), "item 1 is no key")
	}
}

func TestInputThatIsNotReadIsRefusedRatherThanLost(t *testing.T) {
	terminal := New(io.Discard)
	defer terminal.Close()
	var err error
	for range 4 {
		err = terminal.Send(strings.Repeat("x", MaxInput), nil)
	}
	servetest.Equal(t, err, errBacklog)
}

func FuzzAnyOutputGivesPlainText(f *testing.F) {
	f.Add("a\x1b[2000000000b\x1b[2000000000I\x1b[2000000000S\x1b[2000000000L\x1b[2000000000@\x1b[99;999H\xff\x1b[?1049h\x1b[6n", "ctrl+c")
	f.Fuzz(func(t *testing.T, output, key string) {
		_, _ = ParseKeys([]string{key}) // it must not panic
		lines, screen := show(output)
		if !utf8.ValidString(lines) || strings.Contains(lines+screen.Text, "\x1b") || strings.Count(screen.Text, "\n") >= Rows {
			t.Fatalf("got %q and %+v", lines, screen)
		}
	})
}
