package safefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/mcps/mcps/internal/system/roots"
)

// replaceInPlace overwrites the file while a synced copy of its old content
// exists. A failure puts that back; a crash leaves the copy for its owner.
func replaceInPlace(place roots.Place, content io.Reader) error {
	file, _, err := place.OpenRegular(os.O_RDWR)
	if err != nil {
		return err
	}
	defer file.Close()
	backupPlace, backup, err := backUp(place, file)
	if err != nil {
		return fmt.Errorf("making a backup: %w", err)
	}
	err = overwrite(file, content)
	if err != nil {
		if restoreErr := overwrite(file, io.NewSectionReader(backup, 0, math.MaxInt64)); restoreErr != nil {
			backup.Close()
			return fmt.Errorf("%w; the file is damaged, and its old content is in %s", err, backupPlace.Path)
		}
	}
	backup.Close()
	_ = backupPlace.FS.Remove(backupPlace.Name) // at worst a copy is left over
	return err
}

// backUp copies the file to beside itself or, failing that, to the temporary folder.
func backUp(place roots.Place, file *os.File) (roots.Place, *os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL
	name := spareName(place, "backup")
	target := place.Parent().Child(name)
	backup, err := target.OpenFile(flags, 0o600)
	if err != nil {
		temp, tempErr := roots.Anywhere(os.TempDir())
		if tempErr != nil {
			return target, nil, err
		}
		target = temp.Child(name)
		backup, err = target.OpenFile(flags, 0o600)
		if err != nil {
			return target, nil, err
		}
	}
	_, err = io.Copy(backup, file)
	if err == nil {
		err = backup.Sync()
	}
	if err != nil {
		return target, nil, errors.Join(err, backup.Close(), target.FS.Remove(target.Name))
	}
	SyncFolder(target.Parent())
	return target, backup, nil
}

// overwrite truncates last, so that the blocks needed to undo it stay allocated.
func overwrite(file *os.File, content io.Reader) error {
	size, err := io.Copy(io.NewOffsetWriter(file, 0), content)
	if err != nil {
		return err
	}
	if err := file.Truncate(size); err != nil {
		return err
	}
	return file.Sync()
}
