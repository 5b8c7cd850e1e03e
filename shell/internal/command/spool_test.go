package command

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestASpoolHoldsTheEndOfItsStream(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		spool := NewStore(memorySize+1000, 0).New("").Stdout
		defer spool.close()
		var all []byte
		for i, n := range rapid.SliceOfN(rapid.IntRange(0, 100_000), 0, 6).Draw(t, "writes") {
			chunk := bytes.Repeat([]byte{byte(i), 'x', 'y'}, n/3)
			_, _ = spool.Write(chunk)
			all = append(all, chunk...)
		}
		offset := rapid.IntRange(0, len(all)).Draw(t, "offset")
		page, err := spool.Page(int64(offset), len(all))
		if from := max(offset, len(all)-memorySize-1000); err != nil || page.Offset != int64(from) || !bytes.Equal(page.Data, all[from:]) {
			t.Fatalf("got %d bytes from %d, %v", len(page.Data), page.Offset, err)
		}
	})
}
