package runs

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/clip"
)

func texts() *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune("aaé😀\"\t\n")), 0, 300, -1)
}

func TestPagesAddUpToTheLogAndATailEndsIt(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		text := texts().Draw(rt, "text")
		lines := rapid.IntRange(1, 9).Draw(rt, "lines")
		room := rapid.IntRange(8, 200).Draw(rt, "room")
		run := &Run{folder: t.TempDir()}
		servetest.Must(t, run.createLogs())
		defer run.closeLogs()
		_, _ = run.logs[Stdout].Write([]byte(text))
		check := func(e Excerpt, err error) Excerpt {
			if err != nil || e.Text != text[e.Start:e.End] || e.Lines > lines || clip.Size(e.Text) > room || e.Text == "" && text != "" {
				rt.Fatalf("%+v, %v", e, err)
			}
			return e
		}
		for offset := int64(0); offset < int64(len(text)); {
			offset = check(run.Page(Stdout, offset, lines, room)).End
		}
		if tail := check(run.Tail(Stdout, lines, room)); tail.End != int64(len(text)) {
			rt.Fatalf("the tail stops short: %+v", tail)
		}
	})
}

func TestLinesDoNotDependOnHowTheyArrive(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		text := texts().Draw(t, "text")
		var got []string
		s := splitter{limit: 20, each: func(line []byte) { got = append(got, string(line)) }}
		for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 50).Draw(t, "chunk")) {
			_, _ = s.Write(chunk)
		}
		s.flush()
		want := slices.Collect(strings.Lines(text))
		if !slices.EqualFunc(got, want, func(got, want string) bool {
			return len(want) > s.limit && strings.HasPrefix(got, "[a line of") || got == strings.TrimSuffix(want, "\n")
		}) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
