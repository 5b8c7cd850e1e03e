package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

// copyTree returns a description of all that it copied.
func copyTree(ctx context.Context, from, to roots.Place) (copied, error) {
	info, err := from.Stat()
	if err := errors.Join(err, ctx.Err()); err != nil {
		return copied{}, err
	}
	original := copied{info: info}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := from.FS.Readlink(from.Name)
		if err != nil {
			return original, err
		}
		return original, to.FS.Symlink(target, to.Name)
	case !info.IsDir() && !info.Mode().IsRegular():
		return original, fmt.Errorf("%s is a %s", from.Path, roots.Kind(info.Mode()))
	}
	source, err := from.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return original, err
	}
	defer source.Close()
	var target *os.File
	if info.IsDir() {
		target, original.children, err = copyFolder(ctx, from, to)
	} else {
		target, err = copyFile(ctx, source, to)
	}
	if target != nil {
		defer target.Close()
	}
	if err != nil {
		return original, err
	}
	// As with mv, a disk or a user that cannot keep these does not stop the move.
	_ = safefile.CopyAttributes(target, source)
	_ = target.Chmod(info.Mode().Perm())
	_ = to.FS.Chtimes(to.Name, time.Time{}, info.ModTime())
	return original, nil
}

func copyFolder(ctx context.Context, from, to roots.Place) (target *os.File, children []copied, err error) {
	names, err := namesIn(from, 0)
	if err := errors.Join(err, to.FS.MkdirAll(to.Name, 0o700)); err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		child, err := copyTree(ctx, from.Child(name), to.Child(name))
		if _, statErr := from.Child(name).Stat(); err != nil && errors.Is(statErr, fs.ErrNotExist) {
			continue // it has gone since it was listed
		}
		if err != nil {
			return nil, nil, err
		}
		children = append(children, child)
	}
	safefile.SyncFolder(to)
	target, err = to.OpenFile(os.O_RDONLY, 0)
	return target, children, err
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
