package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/system/roots"
)

// MakeFolder is os.MkdirAll, with each new name synced to disk.
func MakeFolder(path string, perm fs.FileMode) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); err == nil || parent == path {
		return err
	}
	if err := MakeFolder(parent, perm|0o055); err != nil {
		return err
	}
	if err := os.MkdirAll(path, perm); err != nil {
		return err
	}
	place, err := roots.Anywhere(parent)
	if err == nil {
		SyncFolder(place)
	}
	return err
}

// Unchanged reports whether two looks at a path saw the same content, as far as
// its attributes tell. before may be nil.
func Unchanged(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

// Sweep removes the unfinished copies that killed writers left beside path. The
// caller holds a lock that keeps other writers out.
func Sweep(path string) {
	for _, leftover := range spares(path, ".", "tmp") {
		_ = os.Remove(leftover) // at worst it stays
	}
}

// Backups lists the copies that interrupted writes in place left beside path.
func Backups(path string) []string { return spares(path, "", "backup") }

func spares(path, dot, purpose string) []string {
	place, err := roots.Anywhere(path)
	if err != nil {
		return nil
	}
	folder, name := filepath.Split(place.Path)
	entries, _ := os.ReadDir(folder)
	var found []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), dot+name+".mcps-"+purpose+"-") {
			found = append(found, filepath.Join(folder, entry.Name()))
		}
	}
	return found
}

// WriteStore is Write for a store. A new one is its owner's alone, unless its folder is shared with a group.
func WriteStore(path string, content []byte) error {
	_, missing := os.Stat(path)
	if err := Write(path, content, 0o600); err != nil || missing == nil {
		return err
	}
	// Anyone can write in a sticky folder such as /tmp, which does not make it shared.
	folder, err := os.Stat(filepath.Dir(path))
	if err == nil && folder.Mode()&0o020 != 0 && (folder.Mode()&fs.ModeSticky == 0 || folder.Mode()&fs.ModeSetgid != 0) {
		_ = os.Chmod(path, 0o660) // some disks have no modes
	}
	return nil
}
