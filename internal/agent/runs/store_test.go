package runs

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestARunIsForgottenWithItsFolder(t *testing.T) {
	manager := NewManager(Options{Folder: t.TempDir(), Retention: time.Hour})
	id := uuid.NewString()
	run := &Run{folder: filepath.Join(manager.Folder, id), record: Record{Status: Completed, Ended: time.Now()}}
	release, err := run.create(t.Context())
	servetest.Must(t, err)
	run.closeLogs()
	manager.table.Add(t.Context(), run)
	for _, log := range []Log{Stdout, Stderr} {
		servetest.Must(t, os.Chtimes(filepath.Join(run.folder, string(log)), time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	afterSweep := func() []bool {
		manager.sweep(t.Context())
		_, known := manager.Find(t.Context(), id)
		_, err := os.Stat(run.folder)
		return []bool{known, err == nil}
	}
	servetest.Equal(t, afterSweep(), []bool{true, true})
	release()
	servetest.Equal(t, afterSweep(), []bool{false, false})
}

func TestASavedRunIsItsCallersAlone(t *testing.T) {
	manager := NewManager(Options{Folder: t.TempDir()})
	owner, other := tool.WithCaller(t.Context(), "owner"), tool.WithCaller(t.Context(), "other")
	for caller, shared := range map[*string]bool{new("owner"): false, nil: true} {
		id := uuid.NewString()
		servetest.Must(t, os.Mkdir(filepath.Join(manager.Folder, id), 0o700))
		servetest.Must(t, save(filepath.Join(manager.Folder, id, recordFile), Record{Version: version, ID: id, Caller: caller}))
		_, byOwner := manager.Find(owner, id)
		_, byOther := manager.Find(other, id)
		continued := manager.checkConversation(other, id) == nil
		servetest.Equal(t, []bool{byOwner, byOther, continued}, []bool{true, shared, shared})
	}
}
