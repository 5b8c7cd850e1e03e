package output

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/clip"
)

func logOf(text string, chunk int) *Log {
	l := New(Limits{Result: 1000, Kept: 8 << 20})
	l.Expect(false)
	for part := range slices.Chunk([]byte(text), chunk) {
		l.write(Stdout, part)
	}
	return l
}

func TestEachStreamHoldsItsEndAndBothTheirOrder(t *testing.T) {
	const kept = memorySize + 1000
	servetest.Property(t, func(t *rapid.T) {
		l := New(Limits{Kept: kept})
		defer l.Close()
		var want [3][]byte
		for i, n := range rapid.SliceOfN(rapid.IntRange(0, 100_000), 0, 6).Draw(t, "writes") {
			stream := Stream(rapid.IntRange(0, 1).Draw(t, "stream"))
			chunk := bytes.Repeat([]byte{byte(i), 'x', 'y'}, n/3)
			l.write(stream, chunk)
			want[stream] = append(want[stream], chunk...)
			want[Both] = append(want[Both], chunk...)
		}
		for stream, all := range want {
			offset := rapid.IntRange(0, len(all)).Draw(t, "offset")
			page, err := l.Page(Stream(stream), int64(offset), len(all))
			if err != nil || page.Offset > int64(max(offset, len(all)-kept)) || !bytes.Equal(page.Data, all[page.Offset:]) {
				t.Fatalf("%v: got %d bytes from %d, %v", Stream(stream), len(page.Data), page.Offset, err)
			}
		}
	})
}

func TestAProgressBarIsItsLastFrame(t *testing.T) {
	bar := strings.Repeat("\rworking 10%", 20_000)
	for text, want := range map[string]string{
		"1\r2\r3\r\nready\n":                 "3\r\nready\n",
		"a\n" + bar + "\nb\n" + bar + "\rok": "a\nworking 10%\nb\nok",
		"1\r2\r3\r\x1b[K   \r":               "3\r   \r",
		"windows\r\nlines\r\r\n":             "windows\r\nlines\r\r\n",
		"stray\r,return\n":                   "stray\r,return\n",
	} {
		for _, chunk := range []int{1, 7, 1 << 20} {
			got, err := logOf(text, chunk).Unread(1000, false, true)
			servetest.Must(t, err)
			servetest.Equal(t, []any{got.Stdout, got.Collapsed, got.Truncated}, []any{want, text != want, false})
		}
	}
}

func TestTheOffsetOfACutCountsTheFrames(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "0%%\r50%%\rfile %d\n", i)
	}
	got, err := logOf(text.String(), 100).Unread(500, false, true)
	servetest.Must(t, err)
	head, _, _ := strings.Cut(got.Stdout, "\n[…")
	servetest.Equal(t, strings.ReplaceAll(text.String()[:got.StdoutOffset], "0%\r50%\r", ""), head)
}

func TestASearchAgreesWithGrep(t *testing.T) {
	grep := servetest.Program(t, "grep")
	servetest.Property(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "é\n", "\n", "an ERROR\n"}), 1, 30).Draw(rt, "lines"), "")
		context := rapid.IntRange(1, 3).Draw(rt, "context")
		cmd := exec.Command(grep, "-b", "-C", fmt.Sprint(context), "ERR")
		cmd.Stdin = strings.NewReader(text)
		want, _ := cmd.Output() // it fails if nothing matches
		got, err := logOf(text, 5).Search(t.Context(), Search{Pattern: regexp.MustCompile("ERR"), Context: context, Room: 9000})
		if err != nil || got.Text != string(want) || got.Matches != strings.Count(text, "ERR") {
			rt.Fatalf("got %+v, %v, want %q", got, err, want)
		}
	})
}

func TestAMatchIsFoundAcrossChunksAndColours(t *testing.T) {
	for _, filler := range []string{"x", "x\n"} {
		l := logOf(strings.Repeat(filler, (chunkSize-4)/len(filler))+"an \x1b[31mERROR\x1b[0m here"+strings.Repeat("é", 900), 1<<16)
		defer l.Close()
		pattern := regexp.MustCompile("an ERROR here")
		got, err := l.Search(t.Context(), Search{Pattern: pattern, Room: 9000})
		servetest.Must(t, err)
		servetest.Equal(t, []any{got.Matches, len(got.Text) < 2*maxShown}, []any{1, true})
		match, _ := l.Watch(pattern).Check(t.Context())
		servetest.Contains(t, got.Text, match, "an ERROR hereéé", "é…")
	}
}

func FuzzPagesOfASearchHoldEveryMatchOnce(f *testing.F) {
	f.Add("a\nb\r\n\x1b[1ma\xff\n\naa", uint8(1), uint8(9))
	f.Fuzz(func(t *testing.T, text string, context, room uint8) {
		l := logOf(text, 3)
		defer l.Close()
		search := Search{Pattern: regexp.MustCompile("a"), Context: int(context), Room: int(room)}
		for left := -1; left != 0; {
			got, err := l.Search(t.Context(), search)
			if err != nil || left > 0 && got.Matches != left || got.Matches > 0 && got.Shown == 0 || clip.Size(got.Text) > search.Room {
				t.Fatalf("got %+v, %v, with %d left", got, err, left)
			}
			left = got.Matches - got.Shown
			search.Offset = got.Next
		}
	})
}
