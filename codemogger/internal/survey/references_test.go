package survey

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func FuzzReceivers(f *testing.F) {
	languages := chunk.All()
	for choice := range languages {
		f.Add("class T(B) {\n def f(x: T, T y) -> T {\n  z = new T(); z.ab(); super().ab; self.x?.ab\n"+
			"  g()).ab `${x.ab}` @x.ab\n}\n.ab", uint8(choice))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		if text == "" { // a pass leaves those out
			return
		}
		source := file{path: "/a/b", language: languages[int(choice)%len(languages)]}
		if source.language.Prose {
			return
		}
		narrowed, plain := target{"T", "ab"}.findIn(source, text), target{"", "ab"}.findIn(source, text)
		if len(narrowed.uses) != len(plain.uses) {
			t.Errorf("%q has %d uses, but %d with an owner", text, len(plain.uses), len(narrowed.uses))
		}
	})
}

func TestAnOwnerLosesNoUseInDamagedSource(t *testing.T) {
	files, languages := txtar.Parse([]byte(servetest.Read(t, "../../testdata/owners.txtar"))).Files, chunk.All()
	servetest.Property(t, func(t *rapid.T) {
		text := string(rapid.SampledFrom(files).Draw(t, "file").Data)
		for range rapid.IntRange(0, 4).Draw(t, "edits") {
			from := rapid.IntRange(0, len(text)).Draw(t, "from")
			to := min(len(text), from+rapid.IntRange(0, 40).Draw(t, "length"))
			text = text[:from] + rapid.SampledFrom([]string{" ", "(", ")", "{", `"`, ".", "\n", "é", " = "}).Draw(t, "put") + text[to:]
		}
		source := file{path: "/a/b", language: rapid.SampledFrom(languages[:len(languages)-1]).Draw(t, "language")}
		for _, name := range []string{"close", "Close", "Add", "next", "load", "trim"} {
			narrowed, plain := target{"Pool", name}.findIn(source, text), target{"", name}.findIn(source, text)
			if len(narrowed.uses) != len(plain.uses) {
				t.Fatalf("%s has %d uses, but %d with an owner", name, len(plain.uses), len(narrowed.uses))
			}
		}
	})
}
