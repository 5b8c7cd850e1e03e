package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/store/safefile"
)

// catalogueWait is how long the file's lock is kept while another call of this process has the catalogue.
const catalogueWait = 100 * time.Millisecond

// A File is a journal of JSON lines.
type File struct {
	path string
	lock *filelock.Lock

	// No call waits for the file's lock while it has its turn, so a stuck process holds up only the calls that need the lock.
	turn
	reading *reading
}

// InFile returns the journal at path. It touches nothing.
func InFile(path string) *File {
	return &File{path: path, lock: filelock.Guard(path), turn: make(turn, 1), reading: newReading(path)}
}

// Close implements Journal. No file is open between calls.
func (j *File) Close() error { return nil }

// Exists reports whether the journal has been made.
func (j *File) Exists() bool {
	_, err := os.Lstat(j.path)
	return err == nil
}

// View implements Journal.
func (j *File) View(ctx context.Context, read func(*Catalogue) error) error {
	// The lock guards only the reading of new lines, and mostly there are none.
	if done, err := j.viewIfCurrent(ctx, read); done {
		return err
	}
	unlock, err := j.lockAndTake(ctx, j.lock.Read)
	if err != nil {
		return err
	}
	defer j.putBack()
	r, err := j.open(os.O_RDONLY)
	unlock()
	if err != nil {
		return err
	}
	defer r.file.Close()
	return read(r.Catalogue)
}

// viewIfCurrent is View for a journal that has not grown. Otherwise it reports false.
func (j *File) viewIfCurrent(ctx context.Context, read func(*Catalogue) error) (done bool, err error) {
	if err := j.take(ctx); err != nil {
		return true, err
	}
	defer j.putBack()
	info, err := os.Stat(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, read(newReading(j.path).Catalogue)
	}
	if err != nil || filelock.Detached(j.path, info) || !j.reading.reopen(info) {
		return false, nil // opening it under the lock reports what is wrong, if anything
	}
	defer j.reading.file.Close()
	return true, read(j.reading.Catalogue)
}

// lockAndTake gets the file's lock and then the catalogue. If a long call has the
// catalogue, as when an index is built, other processes get the lock back until that is over.
func (j *File) lockAndTake(ctx context.Context, lock func(context.Context) (func(), error)) (unlock func(), err error) {
	for {
		unlock, err := lock(ctx)
		if err != nil {
			return nil, err
		}
		select {
		case j.turn <- struct{}{}:
			return unlock, nil
		case <-time.After(catalogueWait):
			unlock()
		}
		if err := j.take(ctx); err != nil {
			return nil, err
		}
		j.putBack()
	}
}

// Update implements Journal.
func (j *File) Update(ctx context.Context, change func(*Catalogue) ([]Record, error)) error {
	return j.write(ctx, func(r *reading) error {
		records, err := change(r.Catalogue)
		if err != nil || len(records) == 0 {
			return err
		}
		if err := r.save(records); err != nil {
			return fmt.Errorf("nothing was changed, because %s could not be saved: %w", j.path, err)
		}
		return nil
	})
}

// Compact implements Journal.
func (j *File) Compact(ctx context.Context) error {
	return j.write(ctx, func(r *reading) error { return r.rewrite(nil) })
}

// Seed makes the journal, whole or not at all, from the records that load returns, unless it exists.
func (j *File) Seed(ctx context.Context, perm fs.FileMode, load func() ([]Record, error)) error {
	return j.exclusively(ctx, func() error {
		if j.Exists() {
			return nil
		}
		records, err := load()
		if err != nil {
			return err
		}
		return create(j.path, records, perm)
	})
}

func (j *File) write(ctx context.Context, work func(*reading) error) error {
	return j.exclusively(ctx, func() error {
		if !j.Exists() {
			if err := create(j.path, nil, 0o600); err != nil {
				return err
			}
		}
		r, err := j.open(os.O_RDWR)
		if err != nil {
			return err
		}
		defer r.file.Close()
		return work(r)
	})
}

// exclusively runs work while nobody else reads new lines or writes.
func (j *File) exclusively(ctx context.Context, work func() error) error {
	if err := safefile.MakeFolder(filepath.Dir(j.path), 0o700); err != nil {
		return fmt.Errorf("making the folder of %s: %w", j.path, err)
	}
	unlock, err := j.lockAndTake(ctx, j.lock.Write)
	if err != nil {
		return err
	}
	defer unlock()
	defer j.putBack()
	return work()
}
