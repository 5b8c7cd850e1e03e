package bleveindex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"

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

func TestAnIndexThatCannotBeSavedSaysSoAndIsClosed(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "index")
	x := New(folder)
	defer x.Close()
	var failing *Session
	err := x.Use(t.Context(), func(s *Session) error {
		failing = s
		servetest.Must(t, os.RemoveAll(folder)) // which fails a save as a full disk does
		batch := index.NewBatch()
		batch.Update(document.NewDocument("a"))
		servetest.Must(t, s.Apply(batch))
		return s.Sync(t.Context())
	})
	servetest.Contains(t, fmt.Sprint(err), "could not be saved")
	// The index is never idle meanwhile, so only the failure can end its session.
	servetest.Eventually(t, "the session ends", func() (ended bool) {
		servetest.Must(t, x.Use(t.Context(), func(s *Session) error {
			ended = s != failing
			return nil
		}))
		return ended
	})
}
