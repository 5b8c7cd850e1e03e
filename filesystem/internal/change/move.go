package change

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

// Move renames a file, link or folder, over any file that is in the way.
func (c *Changer) Move(ctx context.Context, from, to roots.Place) (warning string, err error) {
	r := &record{Action: "move", Move: &move{From: from.Path, To: to.Path}, Folders: missingFolders(to)}
	r.Move.State, _, err = look(from, MaxKept)
	if err != nil {
		r.cannotKeep(from.Path + " cannot be read") // it could be moved, but undo could not check it
	}
	if OnlyCaseDiffers(from, to) {
		r.Steps = []*step{{Path: to.Path}}
	} else {
		_, _ = r.keep(to) // a failure marks the record
	}
	return c.perform(ctx, r, func() error {
		err := rename(ctx, from, to)
		if err != nil {
			c.removeFolders(r.Folders)
		}
		return err
	})
}

// OnlyCaseDiffers reports whether two paths are one file, on a system that makes no difference of letter case.
func OnlyCaseDiffers(a, b roots.Place) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB) && strings.EqualFold(a.Path, b.Path)
}

func rename(ctx context.Context, from, to roots.Place) error {
	if err := MakeFolderFor(to); err != nil {
		return err
	}
	if from.FS == to.FS {
		err := from.FS.Rename(from.Name, to.Name)
		if !errors.Is(err, syscall.EXDEV) {
			safefile.SyncFolder(to.Parent())
			return err
		}
	}
	return moveByCopy(ctx, from, to)
}

// moveByCopy crosses between disks or roots. The source goes only once a whole, synced copy is in place.
func moveByCopy(ctx context.Context, from, to roots.Place) error {
	temp := to.Parent().Child(".mcps-tmp-" + rand.Text()[:8])
	original, err := copyTree(ctx, from, temp)
	if err == nil {
		err = to.FS.Rename(temp.Name, to.Name)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("copying it to another disk: %w", err), temp.FS.RemoveAll(temp.Name))
	}
	safefile.SyncFolder(to.Parent())

	// The move is past the point at which it could be cancelled.
	wait, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := original.remove(wait, from); err != nil {
		return partialError{fmt.Errorf("it was copied to %s, but some of the original is still there: %w", to.Path, err)}
	}
	return nil
}

// A copied is a file, link or folder as it was just before it was copied.
type copied struct {
	info     fs.FileInfo
	children []copied
}

var errWrittenMeanwhile = errors.New("was written during the move, so it was left; move what remains on its own")

// remove deletes what was copied, and leaves whatever another process has added or changed since. It returns the first reason.
func (c copied) remove(ctx context.Context, place roots.Place) error {
	now, err := place.Stat()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !os.SameFile(c.info, now) || !now.IsDir() && !safefile.Unchanged(c.info, now) {
		return fmt.Errorf("%s %w", place.Path, errWrittenMeanwhile)
	}
	if now.IsDir() {
		// With the folder's lock, no other server can replace a file between the look and the removal.
		unlock, busy := lockFolders(ctx, []roots.Place{place.Child("any")})
		if unlock == nil {
			return fmt.Errorf("another process has %s locked", busy)
		}
		defer unlock()
	}
	for _, child := range c.children {
		err = cmp.Or(err, child.remove(ctx, place.Child(child.info.Name())))
	}
	if err != nil {
		return err
	}
	err = place.FS.Remove(place.Name)
	if errors.Is(err, fs.ErrExist) { // the folder is not empty
		return fmt.Errorf("something in %s %w", place.Path, errWrittenMeanwhile)
	}
	return err
}
