// Package journal is the truth of a memory store: a file of JSON lines that any
// number of processes append to, each change synced under a brief lock. A process
// keeps a catalogue of it, and before each use reads only what others have added.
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

// A Journal is one such file.
type Journal struct {
	path string
	lock *filelock.Lock

	// inUse holds a value while a call has the catalogue. No call waits for the
	// file's lock meanwhile, so a stuck process holds up only the calls that need the lock.
	inUse     chan struct{}
	catalogue *Catalogue
}

// New returns the journal at path. It touches nothing.
func New(path string) *Journal {
	return &Journal{path: path, lock: filelock.New(path + ".lock"), inUse: make(chan struct{}, 1), catalogue: newCatalogue()}
}

// Exists reports whether the journal has been made.
func (j *Journal) Exists() bool {
	_, err := os.Lstat(j.path)
	return err == nil
}

// View calls read with the entries as they are now. Other processes may write meanwhile.
func (j *Journal) View(ctx context.Context, read func(*Catalogue) error) error {
	// The lock guards only the reading of new lines, and mostly there are none.
	if done, err := j.viewIfCurrent(ctx, read); done {
		return err
	}
	unlock, err := j.lockAndTake(ctx, j.lock.Read)
	if err != nil {
		return err
	}
	defer j.putBack()
	c, err := j.open(os.O_RDONLY)
	unlock()
	if err != nil {
		return err
	}
	defer c.file.Close()
	return read(c)
}

// viewIfCurrent is View for a journal that has not grown. Otherwise it reports false.
func (j *Journal) viewIfCurrent(ctx context.Context, read func(*Catalogue) error) (done bool, err error) {
	if err := j.take(ctx); err != nil {
		return true, err
	}
	defer j.putBack()
	info, err := os.Stat(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, read(newCatalogue())
	}
	if err != nil || !j.catalogue.reopen(info) {
		return false, nil // opening it under the lock reports what is wrong, if anything
	}
	defer j.catalogue.file.Close()
	return true, read(j.catalogue)
}

// take waits until no other call has the catalogue.
func (j *Journal) take(ctx context.Context) error {
	select {
	case j.inUse <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (j *Journal) putBack() { <-j.inUse }

// lockAndTake gets the file's lock and then the catalogue. If a long call has the
// catalogue, as when an index is built, other processes get the lock back until that is over.
func (j *Journal) lockAndTake(ctx context.Context, lock func(context.Context) (func(), error)) (unlock func(), err error) {
	for {
		unlock, err := lock(ctx)
		if err != nil {
			return nil, err
		}
		select {
		case j.inUse <- struct{}{}:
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

// Update appends the records that change returns, and syncs them.
func (j *Journal) Update(ctx context.Context, change func(*Catalogue) ([]Record, error)) error {
	return j.write(ctx, func(c *Catalogue) error {
		records, err := change(c)
		if err != nil || len(records) == 0 {
			return err
		}
		if err := c.append(records); err != nil {
			return fmt.Errorf("nothing was changed, because %s could not be saved: %w", j.path, err)
		}
		if c.wasteful() {
			_ = c.compact() // the change is safe, and the next will try again
		}
		return nil
	})
}

// Compact rewrites the journal without removed entries and earlier versions.
func (j *Journal) Compact(ctx context.Context) error { return j.write(ctx, (*Catalogue).compact) }

// Seed makes the journal, whole or not at all, from the records that load returns, unless it exists.
func (j *Journal) Seed(ctx context.Context, perm fs.FileMode, load func() ([]Record, error)) error {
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

func (j *Journal) write(ctx context.Context, work func(*Catalogue) error) error {
	return j.exclusively(ctx, func() error {
		if !j.Exists() {
			if err := create(j.path, nil, 0o600); err != nil {
				return err
			}
		}
		c, err := j.open(os.O_RDWR)
		if err != nil {
			return err
		}
		defer c.file.Close()
		return work(c)
	})
}

// exclusively runs work while nobody else reads new lines or writes.
func (j *Journal) exclusively(ctx context.Context, work func() error) error {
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
