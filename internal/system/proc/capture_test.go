package proc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/clip"
)

func captured(size int, chunks ...string) *Capture {
	c := NewCapture(size)
	for _, chunk := range chunks {
		_, _ = c.Write([]byte(chunk))
	}
	return c
}

func TestEscapesAreStripped(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\x1b[?25l\n":              "red\n",
		"\x1b]0;title\aa\x1b(Bb\x1b7c":                 "abc",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\ é\t": "link é\t",
		"\x1b]never ended\nnext":                       "never ended\nnext",
	} {
		servetest.Equal(t, captured(1000, raw).Text(1000), Excerpt{Text: want})
	}
}

func TestBinaryIsFlagged(t *testing.T) {
	servetest.Equal(t, captured(100, "caf\xe9").Text(100), Excerpt{Text: "caf\uFFFD", Binary: true})
	servetest.Equal(t, captured(200, strings.Repeat("\x00\xff", 500)).Text(100),
		Excerpt{Text: "[1000 bytes of binary data]", Dropped: 1000, Binary: true})
	servetest.Equal(t, captured(100, "\x00\xff\x01more").Base64(5), Excerpt{Text: "AP8B", Offset: 3, Dropped: 4, Binary: true})
}

func TestAnExcerptIsTheTwoEndsAndAnExactCount(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(rapid.StringOfN(rapid.SampledFrom([]rune("ab\n\"é😀")), 0, 200, -1)).Draw(t, "chunks")
		room := rapid.IntRange(50, 300).Draw(t, "room")
		all := strings.Join(chunks, "")
		e := captured(rapid.IntRange(1, 600).Draw(t, "size"), chunks...).Text(room)
		want := all
		if e.Dropped > 0 {
			want = all[:e.Offset] + fmt.Sprintf("\n[… %d bytes dropped …]\n", e.Dropped) + all[e.Offset+e.Dropped:]
		}
		if e.Text != want || e.Binary || clip.Size(e.Text) > room {
			t.Fatalf("got %+v, want %q", e, want)
		}
	})
}

func TestAFloodLeavesRoomForTheOtherStream(t *testing.T) {
	flood := captured(4000, strings.Repeat("x", 9000))
	o := Render(flood, captured(4000, "oops"), 1000, false)
	servetest.Equal(t, []any{o.Stderr, o.Truncated, clip.Size(o.Stdout)}, []any{"oops", true, 996})
	o = Render(flood, flood, 1000, false)
	servetest.Equal(t, []int{clip.Size(o.Stdout), clip.Size(o.Stderr)}, []int{500, 500})
}

func FuzzText(f *testing.F) {
	f.Add([]byte("a\x1b[31m\xff\x1b]0;t\a\x1b"), uint8(3))
	f.Fuzz(func(t *testing.T, raw []byte, room uint8) {
		text, used := Text(raw, int(room))
		rest, _ := Text(raw[used:], 6*len(raw))
		all, _ := Text(raw, 6*len(raw))
		if text+rest != all || clip.Size(text) > int(room) || !utf8.ValidString(all) || strings.Contains(all, "\x1b") {
			t.Fatalf("%q + %q, of %q", text, rest, all)
		}
	})
}

func TestSplit(t *testing.T) {
	words, err := Split(` printf  '%s\n' "a \"b\"" c\ d '' C:\bin\x $HOME`)
	servetest.Must(t, err)
	servetest.Equal(t, words, []string{"printf", `%s\n`, `a "b"`, "c d", "", `C:\bin\x`, "$HOME"})
	_, err = Split(`echo 'open`)
	servetest.Equal(t, err != nil, true)
}

func FuzzSplitUndoesQuote(f *testing.F) {
	f.Add(`it's \`, "\"\n")
	f.Fuzz(func(t *testing.T, a, b string) {
		if words, err := Split(Quote(a) + " " + Quote(b)); err != nil || !slices.Equal(words, []string{a, b}) {
			t.Fatalf("got %q, %v", words, err)
		}
	})
}
