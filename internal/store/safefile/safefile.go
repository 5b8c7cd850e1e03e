// Package safefile replaces the content of a file so that no crash or full
// disk loses the old one, and the file keeps its mode, owner and links.
package safefile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mcps/mcps/internal/system/roots"
)

// errCannotRename means that only writing in place can keep the file what it is.
var errCannotRename = errors.New("the file cannot be replaced by a rename")

// Write is Replace for a path from the settings and content in memory.
func Write(path string, content []byte, perm fs.FileMode) error {
	place, err := roots.Anywhere(path)
	if err != nil {
		return err
	}
	return Replace(place, bytes.NewReader(content), perm)
}

// Replace makes content the whole of the file at place, synced to disk. perm is
// for a file that does not exist yet; its folder must.
//
// It renames a finished copy over the file. Where a hard link, a mount, the
// owner or a read-only folder rules that out, it writes in place behind a backup.
func Replace(place roots.Place, content io.ReadSeeker, perm fs.FileMode) error {
	return ReplaceIf(place, content, perm, func() error { return nil })
}

// ReplaceIf is Replace, except that check can stop it at the last moment, after the slow write to disk.
func ReplaceIf(place roots.Place, content io.ReadSeeker, perm fs.FileMode, check func() error) error {
	// Opening for writing makes a read-only file refuse, which a rename would not.
	old, info, err := place.OpenRegular(os.O_RDWR)
	if errors.Is(err, fs.ErrNotExist) {
		return replaceByRename(place, content, perm, nil, check)
	}
	if err != nil {
		return err
	}
	defer old.Close()
	if !hasOtherLinks(old, info) {
		err := replaceByRename(place, content, 0o600, old, check)
		if !errors.Is(err, errCannotRename) {
			return err
		}
		if _, err := content.Seek(0, io.SeekStart); err != nil {
			return err
		}
	}
	if err := check(); err != nil {
		return err
	}
	return replaceInPlace(place, content)
}

func replaceByRename(place roots.Place, content io.Reader, perm fs.FileMode, old *os.File, check func() error) (err error) {
	temp := place.Parent().Child("." + spareName(place, "tmp"))
	file, err := temp.OpenFile(os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return orInPlace(err, old)
	}
	defer func() {
		if err != nil {
			file.Close()
			_ = temp.FS.Remove(temp.Name)
		}
	}()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	if old != nil {
		if err := CopyAttributes(file, old); err != nil {
			return errCannotRename
		}
		old.Close() // Windows replaces no open file
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	if err := place.FS.Rename(temp.Name, place.Name); err != nil {
		return orInPlace(err, old)
	}
	SyncFolder(place.Parent())
	return nil
}

// orInPlace tells the failures that writing in place gets round from those,
// such as a full disk, that it would make worse.
func orInPlace(err error, old *os.File) error {
	for _, obstacle := range []error{fs.ErrPermission, syscall.EROFS, syscall.EBUSY, syscall.EXDEV} {
		if old != nil && errors.Is(err, obstacle) {
			return errCannotRename
		}
	}
	return err
}

// SyncFolder makes the names in a folder durable, where the system can.
func SyncFolder(folder roots.Place) {
	if file, err := folder.OpenFile(os.O_RDONLY, 0); err == nil {
		_ = file.Sync() // Windows and some network file systems refuse
		file.Close()
	}
}

// spareName returns an unused name that shows which file it belongs to.
func spareName(place roots.Place, purpose string) string {
	name := filepath.Base(place.Path)
	return strings.ToValidUTF8(name[:min(len(name), 200)], "") + ".mcps-" + purpose + "-" + rand.Text()[:8]
}
