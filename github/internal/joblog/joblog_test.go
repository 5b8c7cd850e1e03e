package joblog

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/clip"
)

func second(n int) time.Time { return time.Date(2026, 1, 5, 10, 0, n, 0, time.UTC) }

func stamped(n int, text string) string {
	return second(n).Format("2006-01-02T15:04:05") + ".1234567Z " + text + "\r\n"
}

func TestAStepIsToldFromThoseThatShareItsSeconds(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		now := 0
		log := "\uFEFF" + stamped(now, "Current runner version")
		write := func(text string) {
			log += stamped(now, text)
			now += rapid.IntRange(0, 1).Draw(t, "pause")
		}
		write("##[group]Run actions/checkout")
		write("checked out")
		span := Span{Start: second(now)}
		write("##[group]Run make")
		write("##[endgroup]")
		write("\x1b[31mit broke\x1b[0m")
		write("##[error]first")
		log += "and its second line\n"
		write("##[group]Run a composite action's own step")
		write("##[error]Process completed with exit code 2.")
		span.End = second(now)
		write(rapid.SampledFrom([]string{"##[group]Run upload", "Post job cleanup."}).Draw(t, "next"))
		write("cleaned")
		const want = "Run make\nit broke\n##[error]first\nand its second line\nRun a composite action's own step\n" +
			"##[error]Process completed with exit code 2.\n"
		if got := Steps([]byte(log), []Span{span}); got != want {
			t.Fatalf("got %q of\n%s", got, log)
		}
	})
}

func TestWithoutAStepTheWholeLogIsGiven(t *testing.T) {
	log := []byte(stamped(1, "a") + stamped(2, "b"))
	for _, steps := range [][]Span{nil, {{}}, {{second(5), second(6)}}} {
		servetest.Equal(t, Steps(log, steps), "a\nb\n")
	}
	servetest.Equal(t, []bool{IsLog(log), IsLog([]byte("<html>"))}, []bool{true, false})
}

func TestAFailureAmongPassesIsKept(t *testing.T) {
	passes := strings.Repeat("ok   handles an error well\n", 2000)
	for _, report := range []string{
		"--- FAIL: TestKettle", "src/a.c:3:1: error: no such type", "error[E0308]: mismatched types", "E   AssertionError: 1 != 2",
		"a.ts(1,2): error TS2322: wrong", "not ok 7 - boils", "java.lang.IllegalStateException: cold", "  ✕ boils",
	} {
		got := Excerpt("Run tests\n"+passes+report+"\n    its details\n"+passes+"the end\n", 2000)
		servetest.Contains(t, got, "Run tests\n", report+"\n    its details\n", "the end\n")
	}
}

func TestAnExcerptFitsAndItsGapsLeadToTheRest(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"ok é\n", "\n", "FAIL \"x\"\n", "it failed\n", strings.Repeat("long ", 8) + "\n"})
		log := strings.Join(rapid.SliceOfN(line, 150, 400).Draw(t, "lines"), "")
		room := rapid.IntRange(400, 2000).Draw(t, "room")
		got := Excerpt(log, room)
		var whole strings.Builder
		for line := range strings.Lines(got) {
			var count, offset int
			if _, err := fmt.Sscanf(line, "[%d lines left out, from offset %d]", &count, &offset); err == nil {
				line = strings.Join(strings.SplitAfter(log[clip.Offset(log, offset):], "\n")[:count], "")
			}
			whole.WriteString(line)
		}
		if clip.Size(got) > room || whole.String() != log {
			t.Fatalf("%d characters for a room of %d:\n%s", clip.Size(got), room, got)
		}
	})
}

func FuzzAnyLogGivesAnExcerptThatFits(f *testing.F) {
	f.Add([]byte(stamped(1, "##[group]Run a") + stamped(1, "##[error]b") + strings.Repeat("\x00", 900)))
	f.Fuzz(func(t *testing.T, log []byte) {
		if got := Excerpt(Steps(log, []Span{{second(1), second(1)}, {second(1), second(2)}}), 400); clip.Size(got) > 400 {
			t.Errorf("too long: %q", got)
		}
	})
}
