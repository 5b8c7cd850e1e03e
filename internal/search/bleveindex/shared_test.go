package bleveindex

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAClosedIndexMakesNoMoreFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := filepath.Join(t.TempDir(), "index")
		x := New(folder)
		servetest.Must(t, x.Use(t.Context(), func(s *Session) error { return s.Unstored }))
		servetest.Must(t, x.Close())
		servetest.Must(t, os.Remove(folder+".queue"))
		time.Sleep(2 * pollTime)
		_, err := os.Stat(folder + ".queue")
		servetest.Equal(t, os.IsNotExist(err), true)
	})
}
