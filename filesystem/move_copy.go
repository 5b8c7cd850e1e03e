package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

// moveByCopy crosses between disks or roots. The source goes only once a whole, synced copy is in place.
func moveByCopy(ctx context.Context, from, to roots.Place) error {
	temp := to.Parent().Child(".mcps-tmp-" + rand.Text()[:8])
	err := copyTree(ctx, from, temp)
	if err == nil {
		err = to.FS.Rename(temp.Name, to.Name)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("copying it to another disk: %w", err), temp.FS.RemoveAll(temp.Name))
	}
	safefile.SyncFolder(to.Parent())
	if err := from.FS.RemoveAll(from.Name); err != nil {
		return fmt.Errorf("it was copied whole, but the original could not be removed: %w", err)
	}
	return nil
}

func copyTree(ctx context.Context, from, to roots.Place) error {
	info, err := from.Stat()
	switch {
	case err != nil || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := from.FS.Readlink(from.Name)
		if err != nil {
			return err
		}
		return to.FS.Symlink(target, to.Name)
	case !info.IsDir() && !info.Mode().IsRegular():
		return fmt.Errorf("%s is a %s", from.Path, roots.Kind(info.Mode()))
	}
	source, err := from.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	var target *os.File
	if info.IsDir() {
		target, err = copyFolder(ctx, source, from, to)
	} else {
		target, err = copyFile(ctx, source, to)
	}
	if target != nil {
		defer target.Close()
	}
	if err != nil {
		return err
	}
	// As with mv, a disk or a user that cannot keep these does not stop the move.
	_ = safefile.CopyAttributes(target, source)
	_ = target.Chmod(info.Mode().Perm())
	_ = to.FS.Chtimes(to.Name, time.Time{}, info.ModTime())
	return nil
}

func copyFolder(ctx context.Context, source *os.File, from, to roots.Place) (*os.File, error) {
	names, err := source.Readdirnames(-1)
	if err := errors.Join(err, to.FS.MkdirAll(to.Name, 0o700)); err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := copyTree(ctx, from.Child(name), to.Child(name)); err != nil {
			return nil, err
		}
	}
	safefile.SyncFolder(to)
	return to.OpenFile(os.O_RDONLY, 0)
}

func copyFile(ctx context.Context, source *os.File, to roots.Place) (*os.File, error) {
	target, err := to.OpenFile(os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	for err == nil {
		_, err = io.CopyN(target, source, 16<<20) // in pieces, so that a cancel is noticed
		if errors.Is(err, io.EOF) {
			return target, target.Sync()
		}
		err = errors.Join(err, ctx.Err())
	}
	return target, err
}
