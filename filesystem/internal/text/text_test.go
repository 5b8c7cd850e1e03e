package text

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func pieces(from ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(from), 0, 12), func(s []string) string { return strings.Join(s, "") })
}

func TestAnEditShowsWhatWasAskedAndKeepsEveryOtherByte(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		encoding := rapid.SampledFrom([]Encoding{UTF8, MarkedUTF8, UTF16LE, UTF16BE}).Draw(r, "encoding")
		stored := pieces("a", "é", "😀", "\n", "\r\n", " ", map[bool]string{true: "\xe9", false: "b"}[encoding == UTF8])
		before, target, after := "-"+stored.Draw(r, "before"), "<"+stored.Draw(r, "target")+">", stored.Draw(r, "after")
		replacement := pieces("a", "é", "\n", "$1").Draw(r, "replacement")
		d, err := Parse(string(encoding) + encoding.Encode(before+target+after))
		servetest.Must(t, err)
		old := Printable(strings.ReplaceAll(target, "\r\n", "\n"))
		want := strings.Replace(d.Shown(), old, replacement, 1)
		if _, err := d.Edit(old, replacement, false); err != nil || d.Shown() != want {
			r.Fatalf("shows %q, %v; want %q", d.Shown(), err, want)
		}
		if !strings.HasPrefix(d.Content(), string(encoding)+encoding.Encode(before)) || !strings.HasSuffix(d.Content(), encoding.Encode(after)) {
			r.Fatalf("stored %q", d.Content())
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add([]byte("a\r\nb\xe9\nc"), "a\nb", "x\ny")
	f.Add([]byte("\xff\xfea\x00\n\x00"), "   1| b", "c")
	f.Fuzz(func(t *testing.T, content []byte, old, replacement string) {
		d, err := Parse(string(content))
		if err != nil || !utf8.ValidString(old) || !utf8.ValidString(replacement) {
			return
		}
		servetest.Equal(t, d.Content(), string(content))
		before := *d
		if _, err := d.Edit(old, replacement, true); err != nil && *d != before {
			t.Errorf("a failed edit changed the document: %v", err)
		}
		Diff("f", before.Shown(), d.Shown(), 100)
	})
}

func TestLinesAgreeWithSplittingTheWholeText(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		content := pieces("a", "\n", "\r\n", "\r", strings.Repeat("x", chunkSize-1)).Draw(r, "content")
		want := slices.Collect(strings.Lines(strings.ReplaceAll(content, "\r\n", "\n")))
		offset := rapid.IntRange(0, 6).Draw(r, "offset")
		column := rapid.IntRange(0, 2*chunkSize).Draw(r, "column")
		size := rapid.IntRange(1, 2*chunkSize).Draw(r, "size")
		lines, err := NewLines(strings.NewReader(content))
		servetest.Must(t, errors.Join(err, lines.SkipTo(t.Context(), offset)))
		for _, line := range want[min(offset, len(want)):] {
			line = strings.TrimSuffix(line, "\n")
			part, length, err := lines.Next(t.Context(), column, size)
			if err != nil || length != len(line) || string(part) != line[min(column, len(line)):min(column+size, len(line))] {
				r.Fatalf("line %d: %d of %d bytes, %v", lines.Passed, len(part), length, err)
			}
		}
		if _, _, err := lines.Next(t.Context(), 0, 1); !errors.Is(err, io.EOF) || lines.Passed != len(want) {
			r.Fatalf("passed %d of %d lines, %v", lines.Passed, len(want), err)
		}
	})
}

func TestAMissSaysWhyTheClosestLinesDiffer(t *testing.T) {
	const content = "package main\n\nfunc main() {\n\tgreet(\"it’s me\")\n\ttotal := price * count\n}\n"
	for old, want := range map[string]string{
		"func main() {\n    greet(": `at line 4, is indented with tabs (1) where "old" has spaces (4)`,
		"total := price*count":      "at line 5, differs in its spaces or tabs",
		"func Main() {":             "at line 3, differs in letter case",
		`greet("it's me")`:          `at line 4, has U+2019 '’' where "old" has U+0027 '''`,
		"func main() { \n\tgreet":   "at line 3, differs in the spaces at its end",
		"total := price * amount":   `at line 5, has "count" where "old" has "amount"`,
		"something else entirely":   "which says:\n   1| package main",
	} {
		d, err := Parse(content)
		servetest.Must(t, err)
		_, err = d.Edit(old, "x", false)
		if err == nil {
			t.Fatalf("%q was found", old)
		}
		servetest.Contains(t, err.Error(), want)
	}
}

func TestDiff(t *testing.T) {
	pad := strings.Repeat("pad\n", 400_000)
	diff, cut := Diff("f", "a\n"+pad+"a", "b\nb\n"+pad+"b\n", 1000)
	servetest.Equal(t, diff, "--- a/f\n+++ b/f\n@@ -1,3 +1,4 @@\n-a\n+b\n+b\n pad\n pad\n"+
		"@@ -400000,3 +400001,3 @@\n pad\n pad\n-a\n\\ No newline at end of file\n+b\n")
	servetest.Equal(t, cut, false)
	diff, cut = Diff("f", pad, "", 1000)
	servetest.Contains(t, diff, "-pad\n-…\n")
	servetest.Equal(t, cut, true)
	long := strings.Repeat("x", 5000)
	diff, _ = Diff("f", long+"before"+long, long+"after"+long, 1000)
	servetest.Contains(t, diff, "xbeforex", "xafterx")
}
