package bom_test

import (
	"io"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/bom"
)

func TestEveryMarkGivesTheSameText(t *testing.T) {
	for _, saved := range []string{"é\n", "\ufeffé\n", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		servetest.Equal(t, string(bom.Decode([]byte(saved))), "é\n")
		streamed, err := io.ReadAll(bom.NewReader(strings.NewReader(saved)))
		servetest.Must(t, err)
		servetest.Equal(t, string(streamed), "é\n")
	}
}
