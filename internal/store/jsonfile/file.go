// Package jsonfile keeps a list of records in a JSON file, {"name": [...]}, that
// people can read and any number of processes can share.
//
// Each change holds a lock on <path>.lock and replaces the file, synced. Only
// the records that differ from the last reading are decoded or encoded, so a
// change costs little more than copying the file.
package jsonfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

// MaxSize is the most bytes in a file.
const MaxSize = 256 << 20

// pollTime is how often Watch looks. File events do not cross network mounts or a container's virtual machine.
const pollTime = 20 * time.Millisecond

// A File is one shared list.
type File[T Record] struct {
	path, name string
	lock       *filelock.Lock

	// The lock guards these.
	last   *List[T]
	buffer bytes.Buffer
	swept  bool
}

// New returns the file at path, whose list is called name. It touches nothing.
func New[T Record](path, name string) *File[T] {
	// Processes that reach one file through different links must share one lock.
	target := path
	if place, err := roots.Anywhere(path); err == nil {
		target = place.Path
	}
	return &File[T]{path: path, name: name, lock: filelock.Guard(target), last: emptyList[T](name)}
}

// Path returns the place of the file.
func (f *File[T]) Path() string { return f.path }

// View calls read with the list as it is now. A missing file is an empty list.
func (f *File[T]) View(ctx context.Context, read func(*List[T]) error) error {
	release, err := f.lock.Read(ctx)
	if err != nil {
		return err
	}
	defer release()
	list, err := f.load()
	if err != nil {
		return err
	}
	return read(list)
}

// Update calls change with the list, and saves what it did unless it fails.
func (f *File[T]) Update(ctx context.Context, change func(*List[T]) error) error {
	if err := safefile.MakeFolder(filepath.Dir(f.path), 0o700); err != nil {
		return fmt.Errorf("making the folder of %s: %w", f.path, err)
	}
	release, err := f.lock.Write(ctx)
	if err != nil {
		return err
	}
	defer release()
	list, err := f.load()
	if err != nil {
		return err
	}
	if err := change(list); err != nil || !list.changed {
		return err
	}
	if err := f.save(list); err != nil {
		return fmt.Errorf("nothing was changed, because %s could not be saved: %w", f.path, err)
	}
	return nil
}

func (f *File[T]) load() (*List[T], error) {
	f.buffer.Reset()
	if err := f.read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading %s: %w", f.path, err)
	}
	list, err := parse(f.buffer.Bytes(), f.name, f.last)
	if err != nil {
		advice := "mend it, or move it away to start afresh"
		if backups := safefile.Backups(f.path); len(backups) > 0 {
			advice = "a write was interrupted, and the content before it is in " + backups[0]
		}
		return nil, fmt.Errorf("%s is damaged and was left as it is: %w; %s", f.path, err, advice)
	}
	f.last = list
	return list, nil
}

func (f *File[T]) read() error {
	place, err := roots.Anywhere(f.path)
	if err != nil {
		return err
	}
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	if info.Size() > MaxSize {
		return fmt.Errorf("it is over the limit of %d MiB", MaxSize>>20)
	}
	f.buffer.Grow(int(info.Size()) + bytes.MinRead)
	_, err = f.buffer.ReadFrom(file)
	return err
}

func (f *File[T]) save(list *List[T]) error {
	f.buffer.Reset()
	if err := list.write(&f.buffer); err != nil {
		return err
	}
	if !f.swept {
		safefile.Sweep(f.path)
		f.swept = true
	}
	return safefile.WriteStore(f.path, f.buffer.Bytes())
}

// Watch is an await.Watch.
func (f *File[T]) Watch(ctx context.Context, changed func()) {
	before, _ := os.Stat(f.path)
	changed()
	for tick := time.Tick(pollTime); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		now, err := os.Stat(f.path)
		if err == nil && !safefile.Unchanged(before, now) {
			before = now
			changed()
		}
	}
}
