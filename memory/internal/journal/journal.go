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
	"sync"

	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/store/safefile"
)

// A Journal is one such file.
type Journal struct {
	path string
	lock *filelock.Lock

	mu        sync.Mutex
	catalogue *Catalogue
}

// New returns the journal at path. It touches nothing.
func New(path string) *Journal {
	return &Journal{path: path, lock: filelock.New(path + ".lock"), catalogue: newCatalogue()}
}

// Exists reports whether the journal has been made.
func (j *Journal) Exists() bool {
	_, err := os.Lstat(j.path)
	return err == nil
}

// View calls read with the entries as they are now. Other processes may write meanwhile.
func (j *Journal) View(ctx context.Context, read func(*Catalogue) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	info, err := os.Stat(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return read(newCatalogue())
	}
	// The lock guards only the reading of new lines, and mostly there are none.
	if c := j.catalogue; err == nil && c.reopen(info) {
		defer c.file.Close()
		return read(c)
	}
	release, err := j.lock.Read(ctx)
	if err != nil {
		return err
	}
	c, err := j.open(os.O_RDONLY)
	release()
	if err != nil {
		return err
	}
	defer c.file.Close()
	return read(c)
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
	return j.alone(ctx, func() error {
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
	return j.alone(ctx, func() error {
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

func (j *Journal) alone(ctx context.Context, work func() error) error {
	if err := safefile.MakeFolder(filepath.Dir(j.path), 0o700); err != nil {
		return fmt.Errorf("making the folder of %s: %w", j.path, err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	release, err := j.lock.Write(ctx)
	if err != nil {
		return err
	}
	defer release()
	return work()
}
