package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/ssh/internal/remote"
)

// Local is this machine, within its roots.
type Local struct {
	Roots     *roots.Roots
	Protected *protect.List
}

// Check refuses a protected file.
func (l Local) Check(name string, writing bool) error {
	place, err := l.Roots.Resolve(name)
	switch {
	case err != nil:
		return err
	case writing:
		return l.Protected.CheckWrite(name, place)
	}
	return l.Protected.CheckRead(name, place)
}

// Resolve refuses a path outside the roots, as each of the other methods does again.
func (l Local) Resolve(name string) (string, error) {
	place, err := l.Roots.Resolve(name)
	return place.Path, err
}

// Stat describes a file, or a link itself.
func (l Local) Stat(name string) (fs.FileInfo, error) {
	place, err := l.Roots.ResolveLink(name)
	if err != nil {
		return nil, err
	}
	return place.Stat()
}

// List returns a folder's entries, or enough of them to pass the limit.
func (l Local) List(_ context.Context, folder string) ([]fs.FileInfo, error) {
	place, err := l.Roots.Resolve(folder)
	if err != nil {
		return nil, err
	}
	opened, err := place.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	entries, err := opened.Readdir(maxEntries + 1)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return entries, err
}

// Open opens an ordinary file.
func (l Local) Open(name string) (io.ReadSeekCloser, error) {
	place, err := l.Roots.Resolve(name)
	if err != nil {
		return nil, err
	}
	file, _, err := place.OpenRegular(os.O_RDONLY)
	return file, err
}

// MakeFolder makes a folder, and those above it.
func (l Local) MakeFolder(name string, mode fs.FileMode) error {
	place, err := l.Roots.Resolve(name)
	if err != nil {
		return err
	}
	if err := place.FS.MkdirAll(place.Parent().Name, 0o755); err != nil {
		return err
	}
	return place.FS.MkdirAll(place.Name, mode)
}

// Put writes a file, and makes the folders above it.
func (l Local) Put(_ context.Context, name string, content io.ReadSeeker, mode fs.FileMode, _ fs.FileInfo) (int64, error) {
	place, err := l.Roots.Resolve(name)
	if err == nil {
		err = place.FS.MkdirAll(place.Parent().Name, 0o755)
	}
	if err == nil {
		err = safefile.Replace(place, content, mode.Perm()|0o600)
	}
	var info fs.FileInfo
	if err == nil {
		info, err = place.Stat()
	}
	if err != nil {
		return 0, fmt.Errorf("cannot download to %s: %w", name, err)
	}
	return info.Size(), nil
}

// Host is the other machine.
type Host struct {
	Files    remote.Files
	MaxBytes int64
}

// Check refuses nothing: a command can reach the same files.
func (Host) Check(string, bool) error { return nil }

// Resolve leaves a path that does not exist as it is.
func (h Host) Resolve(name string) (string, error) { return h.Files.Resolve(name), nil }

// Stat describes a file, or a link itself.
func (h Host) Stat(name string) (fs.FileInfo, error) { return h.Files.Lstat(name) }

// List returns a folder's entries.
func (h Host) List(ctx context.Context, folder string) ([]fs.FileInfo, error) {
	return h.Files.ReadDirContext(ctx, folder)
}

// Open opens a file.
func (h Host) Open(name string) (io.ReadSeekCloser, error) { return h.Files.Get(name, h.MaxBytes) }

// MakeFolder makes a folder, and those above it.
func (h Host) MakeFolder(name string, mode fs.FileMode) error {
	if err := h.Files.MkdirAll(name); err != nil {
		return err
	}
	_ = h.Files.Chmod(name, mode) // some hosts have no modes
	return nil
}

// Put writes a file.
func (h Host) Put(ctx context.Context, name string, content io.ReadSeeker, mode fs.FileMode, old fs.FileInfo) (int64, error) {
	return h.Files.Put(ctx, name, content, mode, old)
}
