package passage

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestARowComesWithTheHeadOfItsTable(t *testing.T) {
	const head = "| Bird | Kg |\n|---|---|\n"
	found, err := Find(t.Context(), "# Weights\n\n"+head+strings.Repeat("| Teal | 0.3 |\n", 400)+"| Swan | 12 |\n", "swans")
	servetest.Must(t, err)
	if len(found) != 1 || !strings.HasPrefix(found[0].Text, head) || !strings.HasSuffix(found[0].Text, "| Swan | 12 |") {
		t.Errorf("got %+v", found)
	}
}

func TestACommentInCodeIsNoHeading(t *testing.T) {
	passages := Split("# Use\n```sh\n" + strings.Repeat("# a comment\n", 400) + "```\n")
	for _, p := range passages {
		servetest.Equal(t, p.Headings, []string{"# Use"})
		if !strings.HasPrefix(p.Text, "```sh\n") || !strings.HasSuffix(p.Text, "\n```") {
			t.Errorf("not fenced: %q", p.Text)
		}
	}
	servetest.Equal(t, len(passages), 3)
}

func TestAHeadingOutweighsAMention(t *testing.T) {
	found, err := Find(t.Context(), "# Food\nMore in winter.\n# Winter\nThey go south.\n# Links\n[Map](https://example.org/winter)", "winter")
	servetest.Must(t, err)
	if len(found) != 2 || found[0].Text != "They go south." {
		t.Errorf("got %+v", found)
	}
}

func TestSplitLosesNoText(t *testing.T) {
	pieces := []string{"\n", "\n\n", "\n# Title\n", "\n```\n", "\n| a |\n|---|\n", "¶", " ", strings.Repeat("¶", 900)}
	servetest.Property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		kept := 0
		for _, p := range Split(text) {
			kept += strings.Count(p.Text, "¶")
		}
		if kept != strings.Count(text, "¶") {
			t.Fatalf("kept %d marks of %q", kept, text)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("# A\n```\nb\n```\n| c |\n|---|\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range Split(text) {
			if len(p.Text) > 2*most || utf8.ValidString(text) && !utf8.ValidString(p.Text) {
				t.Errorf("bad passage %q", p.Text)
			}
		}
	})
}
