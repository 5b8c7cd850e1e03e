package runs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/store/safefile"
)

const (
	version    = 1
	recordFile = "session.json"
	// lockFile is held while a run is live, so that another server's sweep passes it over.
	lockFile = "lock"
)

func save(path string, record Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return safefile.Write(path, data, 0o600)
}

// load returns a run that has ended, which an earlier server may have started.
func (m *Manager) load(id string) (*Run, bool) {
	if uuid.Validate(id) != nil {
		return nil, false
	}
	run := &Run{folder: filepath.Join(m.Folder, id), done: make(chan struct{})}
	close(run.done)
	data, err := os.ReadFile(filepath.Join(run.folder, recordFile))
	if err == nil {
		err = json.Unmarshal(data, &run.record)
	}
	return run, err == nil && run.record.Version == version
}

// create makes a run's folder and logs, and holds its lock until release is called.
func (r *Run) create(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(r.folder, 0o700); err != nil {
		return nil, err
	}
	// The lock comes first, since a sweep knows a run's folder by its logs.
	release, err = filelock.New(filepath.Join(r.folder, lockFile)).Try(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.createLogs(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// RemoveExpired removes each run once its retention time has passed, until ctx ends.
func (m *Manager) RemoveExpired(ctx context.Context) {
	for {
		m.sweep(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(m.Retention/2, 10*time.Minute)):
		}
	}
}

func (m *Manager) sweep(ctx context.Context) {
	cutoff := time.Now().Add(-m.Retention)
	entries, _ := os.ReadDir(m.Folder) // the first run makes it
	for _, entry := range entries {
		folder := filepath.Join(m.Folder, entry.Name())
		if !entry.IsDir() || uuid.Validate(entry.Name()) != nil || !expired(folder, cutoff) {
			continue
		}
		release, err := filelock.New(filepath.Join(folder, lockFile)).Try(ctx)
		if err != nil {
			continue // the run is live
		}
		release()
		// File times come from a coarser clock, so the folder can expire before its record.
		m.table.Forget(entry.Name())
		if err := os.RemoveAll(folder); err != nil {
			m.Log.Warn(fmt.Sprintf("old logs stay: %v", err))
		}
	}
}

// expired reports whether a folder is a run's, and was last written before cutoff.
func expired(folder string, cutoff time.Time) bool {
	isRun := false
	for _, name := range []string{string(Stdout), string(Stderr), recordFile} {
		info, err := os.Stat(filepath.Join(folder, name))
		if err != nil {
			continue
		}
		if !info.ModTime().Before(cutoff) {
			return false
		}
		isRun = true
	}
	return isRun
}
