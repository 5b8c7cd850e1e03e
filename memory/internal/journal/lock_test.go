package journal

import (
	"context"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func noChange(*Catalogue) ([]Record, error) { return nil, nil }

func TestWritersBehindAStuckProcessHoldUpNoReaderAndStopOnCancel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j")
	j := InFile(path)
	servetest.Must(t, put(t, j, Record{Entry: Entry{ID: "a", Content: "kept"}}))
	release, err := filelock.New(path + ".lock").Write(t.Context())
	servetest.Must(t, err)
	defer release()

	ctx, cancel := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for range 3 {
		// A writer that made the reads below wait would have run out of patience instead.
		writers.Go(func() { servetest.Equal(t, j.Update(ctx, noChange), context.Canceled) })
	}
	for range 200 {
		runtime.Gosched()
		all, err := contents(t, j)
		servetest.Must(t, err)
		servetest.Equal(t, all["a"], "kept")
	}
	cancel()
	writers.Wait()
}

func TestAWriterBehindALongReadLeavesTheLockToOtherProcesses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j")
	ours, theirs := InFile(path), InFile(path)
	servetest.Must(t, put(t, ours, Record{Entry: Entry{ID: "a"}}))
	var writer sync.WaitGroup
	err := ours.View(t.Context(), func(*Catalogue) error {
		writer.Go(func() { servetest.Equal(t, put(t, ours, Record{Entry: Entry{ID: "b"}}), nil) })
		for range 20 {
			servetest.Must(t, put(t, theirs, Record{Entry: Entry{ID: "c"}}))
		}
		return nil
	})
	servetest.Must(t, err)
	writer.Wait()
	all, err := contents(t, theirs)
	servetest.Must(t, err)
	servetest.Equal(t, len(all), 3)
}
