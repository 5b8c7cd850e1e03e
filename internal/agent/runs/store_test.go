package runs

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestARunIsForgottenWithItsFolder(t *testing.T) {
	table, id := NewTable(Options{Folder: t.TempDir(), Retention: time.Hour}), uuid.NewString()
	run := &Run{folder: filepath.Join(table.Folder, id), record: Record{Status: Completed, Ended: time.Now()}}
	release, err := run.create(t.Context())
	servetest.Must(t, err)
	run.closeLogs()
	table.add(run)
	for _, log := range []Log{Stdout, Stderr} {
		servetest.Must(t, os.Chtimes(filepath.Join(run.folder, string(log)), time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	afterSweep := func() []bool {
		table.sweep(t.Context())
		_, known := table.Find(id)
		_, err := os.Stat(run.folder)
		return []bool{known, err == nil}
	}
	servetest.Equal(t, afterSweep(), []bool{true, true})
	release()
	servetest.Equal(t, afterSweep(), []bool{false, false})
}
