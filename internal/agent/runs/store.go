package runs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
func (t *Table) load(id string) (*Run, bool) {
	if uuid.Validate(id) != nil {
		return nil, false
	}
	run := &Run{folder: filepath.Join(t.Folder, id), done: make(chan struct{})}
	close(run.done)
	data, err := os.ReadFile(filepath.Join(run.folder, recordFile))
	return run, err == nil && json.Unmarshal(data, &run.record) == nil && run.record.Version == version
}

// create makes a run's folder and logs, and holds its lock until release is called.
func (r *Run) create(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(r.folder, 0o700); err != nil {
		return nil, err
	}
	// The lock comes first, since a sweep knows a run's folder by its logs.
	if release, err = filelock.New(filepath.Join(r.folder, lockFile)).Try(ctx); err != nil {
		return nil, err
	}
	if err := r.createLogs(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// KeepTidy removes each run once its retention time has passed, until ctx ends.
func (t *Table) KeepTidy(ctx context.Context) {
	for {
		t.sweep(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(t.Retention/2, 10*time.Minute)):
		}
	}
}

func (t *Table) sweep(ctx context.Context) {
	cutoff := time.Now().Add(-t.Retention)
	t.forget(func(r *Run) bool {
		record := r.Record()
		return record.Status != Running && record.Ended.Before(cutoff)
	})
	entries, _ := os.ReadDir(t.Folder) // the first run makes it
	for _, entry := range entries {
		folder := filepath.Join(t.Folder, entry.Name())
		if !entry.IsDir() || uuid.Validate(entry.Name()) != nil || !expired(folder, cutoff) {
			continue
		}
		if release, err := filelock.New(filepath.Join(folder, lockFile)).Try(ctx); err == nil {
			release()
			// File times come from a coarser clock, so the folder can expire before its record.
			t.forget(func(r *Run) bool { return r.folder == folder })
			if err := os.RemoveAll(folder); err != nil {
				t.Log.Warn(fmt.Sprintf("old logs stay: %v", err))
			}
		}
	}
}

func (t *Table) forget(gone func(*Run) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.runs = slices.DeleteFunc(t.runs, gone)
}

// expired reports whether a folder is a run's, and was last written before cutoff.
func expired(folder string, cutoff time.Time) (old bool) {
	for _, name := range []string{string(Stdout), string(Stderr), recordFile} {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			if old = info.ModTime().Before(cutoff); !old {
				break
			}
		}
	}
	return old
}
