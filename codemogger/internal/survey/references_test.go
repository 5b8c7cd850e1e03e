package survey

import (
	"testing"

	"github.com/mcps/mcps/codemogger/internal/chunk"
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
