package x

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestLengthIsTheSumOfItsWords(t *testing.T) {
	type word struct {
		text   string
		length int
	}
	words := []word{
		{"cafe\u0301", 4}, {"日本", 4}, {"👩‍👩‍👧", 2}, {"🇫🇷", 2}, {"1️⃣", 2}, {"“a”", 3}, {"…", 2}, {"main.go", 7},
		{"https://example.org/" + strings.Repeat("a", 99), 23}, {"(http://t.co).", 26}, {"example.com", 23},
	}
	servetest.Property(t, func(t *rapid.T) {
		text, want := "", 0
		for _, w := range rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words") {
			text, want = text+w.text+" ", want+w.length+1
		}
		if got := Length(text); got != want {
			t.Fatalf("%q counts %d, want %d", text, got, want)
		}
	})
}

func TestIDsAndNamesAsPeopleGiveThem(t *testing.T) {
	for _, text := range []string{" 20", "https://x.com/a_b/status/20?s=1", "twitter.com/i/web/status/20", "https://x.com/i/lists/20"} {
		id, err := ParseID("id", text)
		servetest.Must(t, err)
		servetest.Equal(t, id, "20")
	}
	for _, text := range []string{"ann", "@ann", "https://x.com/ann?s=1"} {
		who, err := ParseWho(text, "")
		servetest.Must(t, err)
		servetest.Equal(t, who, Who{Username: "ann"})
	}
}

func FuzzArguments(f *testing.F) {
	f.Add("https://x.com/a/status/1/../2")
	f.Add("10~5~token")
	f.Fuzz(func(t *testing.T, text string) {
		id, _ := ParseID("id", text)
		who, _ := ParseWho(text, "")
		if strings.ContainsAny(id+who.ID+who.Username, "/.?#% ") {
			t.Errorf("%q gave %q and %v", text, id, who)
		}
		if c, err := parseCursor(text); err == nil && c.after != "" {
			again, _ := parseCursor(c.String())
			servetest.Equal(t, again, c)
		}
		if text != "" && Length(text) == 0 {
			t.Errorf("%q counts as nothing", text)
		}
	})
}
