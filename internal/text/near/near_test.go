package near_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/near"
)

func TestNames(t *testing.T) {
	known := []string{"ignore_case", "limit", "limits", "id"}
	for typed, want := range map[string][]string{"IgnoreCase": {"ignore_case"}, "limti": {"limit"}, "limitss": {"limits"}, "ip": nil} {
		servetest.Equal(t, near.Names(typed, known, 1), want)
	}
}

func TestOneSlipIsADistanceOfAtMostOne(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		word := rapid.StringOfN(rapid.RuneFrom([]rune("abé")), 0, 8, -1)
		start, end := word.Draw(r, "start"), word.Draw(r, "end")
		for _, slip := range []string{"x", "xyz", "xz", "yx"} {
			if a, b := start+"xy"+end, start+slip+end; near.Distance(a, b) != 1 || near.Distance(b, a) != 1 {
				r.Fatalf("%q and %q are %d apart", a, b, near.Distance(a, b))
			}
		}
	})
}
