package embed

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestEraseLeavesTheVectorsThatAreKept(t *testing.T) {
	folder := t.TempDir()
	servetest.Must(t, newCache(folder, "m").put(t.Context(), []int64{1, 2}, []Vector{{1, 0}, {0, 1}}))
	servetest.Must(t, Erase(t.Context(), folder, map[int64]bool{2: true}))
	newCache(folder, "m").view(func(vectors map[int64]Vector) {
		servetest.Equal(t, vectors, map[int64]Vector{0: {0, 0}, 2: {0, 1}})
	})
}
