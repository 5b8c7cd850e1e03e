package chunk

import (
	"slices"
	"strings"
	"testing"
)

func FuzzUses(f *testing.F) {
	languages := All()
	for choice := range languages {
		f.Add("#define A ab(1) \\\nab(`${ab}`, f'{ab', \"#{ab}\") /* ab", uint8(choice))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		places := languages[int(choice)%len(languages)].Uses(text, "ab")
		if !slices.IsSorted(places) || slices.ContainsFunc(places, func(at int) bool { return !strings.HasPrefix(text[at:], "ab") }) {
			t.Errorf("%q has uses at %v", text, places)
		}
	})
}
