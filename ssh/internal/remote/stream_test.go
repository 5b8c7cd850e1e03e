package remote

import (
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAStreamLosesOnlyItsMarkHoweverItIsSplit(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		output := rapid.StringOf(rapid.SampledFrom([]rune("EN 1\n"))).Draw(t, "output")
		marked := rapid.Bool().Draw(t, "marked")
		rest := output
		if marked {
			rest += "END 42\nlate"
		}
		var chunks []io.Reader
		for rest != "" {
			n := rapid.IntRange(1, len(rest)).Draw(t, "n")
			chunks = append(chunks, strings.NewReader(rest[:n]))
			rest = rest[n:]
		}
		var got strings.Builder
		s := follow(io.MultiReader(chunks...), &got, []byte("END"))
		<-s.drained
		if marked {
			output += "late"
		}
		if status, ok := s.result(); got.String() != output || ok != marked || marked && status != 42 {
			t.Fatalf("got %q, %d, %t", &got, status, ok)
		}
	})
}
