package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/system/roots"
)

// lockPatience is how long another process's change is waited for.
const lockPatience = 30 * time.Second

var errTooLarge = fmt.Errorf("it is larger than %d MiB", text.MaxSize>>20)

// lock waits until place may be changed: this process makes one change at a
// time, and processes take turns per folder. The folder is what is locked
// because a file is replaced, or not there yet, and a lock file would be litter.
func (f *files) lock(ctx context.Context, place roots.Place) (unlock func(), err error) {
	select {
	case f.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	folder, err := place.Parent().OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return func() { <-f.turn }, nil //nolint:nilerr // A file may be writable in a folder that is not readable.
	}
	unlock = func() {
		folder.Close()
		<-f.turn
	}
	for deadline := time.Now().Add(lockPatience); isLockedElsewhere(folder); time.Sleep(time.Millisecond) {
		if err = ctx.Err(); err == nil && time.Now().After(deadline) {
			err = fmt.Errorf("another process has had %s locked for %v; try again", place.Parent().Path, lockPatience)
		}
		if err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

// load reads a whole text file.
func load(place roots.Place) (*text.Document, error) {
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > text.MaxSize {
		return nil, errTooLarge
	}
	content, err := io.ReadAll(io.NewSectionReader(file, 0, text.MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > text.MaxSize {
		return nil, errTooLarge
	}
	return text.Parse(content)
}

// makeFolderFor makes the folders that lead to place.
func makeFolderFor(place roots.Place) error {
	if _, err := place.Stat(); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return place.FS.MkdirAll(place.Parent().Name, 0o777)
}
