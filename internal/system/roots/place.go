package roots

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// An FS is an os.Root, or the whole machine.
type FS interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Lstat(name string) (fs.FileInfo, error)
	Chtimes(name string, accessed, modified time.Time) error
	Readlink(name string) (string, error)
	Symlink(target, name string) error
	MkdirAll(name string, perm fs.FileMode) error
	Rename(oldName, newName string) error
	Remove(name string) error
	RemoveAll(name string) error
}

// A Place is a path that has been resolved and allowed.
type Place struct {
	FS   FS
	Name string // for use with FS
	Path string // absolute, through no link
}

// Parent returns the folder that holds p. That of a root cannot be opened.
func (p Place) Parent() Place { return p.Child("..") }

// Child returns the place called name in the folder p.
func (p Place) Child(name string) Place {
	return Place{FS: p.FS, Name: filepath.Join(p.Name, name), Path: filepath.Join(p.Path, name)}
}

// Stat describes what is at p.
func (p Place) Stat() (fs.FileInfo, error) { return p.FS.Lstat(p.Name) }

// OpenFile is os.OpenFile, except that it never waits for the other end of a pipe.
func (p Place) OpenFile(flag int, perm fs.FileMode) (*os.File, error) {
	return p.FS.OpenFile(p.Name, flag|syscall.O_NONBLOCK, perm)
}

// OpenRegular opens a file that exists and is an ordinary one.
func (p Place) OpenRegular(flag int) (*os.File, fs.FileInfo, error) {
	// Look first: merely opening a device can have an effect.
	info, err := p.Stat()
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, NotRegularError{info.Mode()}
	}
	file, err := p.OpenFile(flag, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err = file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = NotRegularError{info.Mode()}
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// A NotRegularError says what was found in place of a file.
type NotRegularError struct {
	Mode fs.FileMode
}

func (e NotRegularError) Error() string { return "it is a " + Kind(e.Mode) + ", not a file" }

// Kind names a type of file.
func Kind(mode fs.FileMode) string {
	switch {
	case mode.IsRegular():
		return "file"
	case mode.IsDir():
		return "folder"
	case mode&fs.ModeSymlink != 0:
		return "link"
	case mode&fs.ModeNamedPipe != 0:
		return "pipe"
	case mode&fs.ModeSocket != 0:
		return "socket"
	}
	return "device"
}

type host struct{}

func (host) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (host) Chtimes(name string, accessed, modified time.Time) error {
	return os.Chtimes(name, accessed, modified)
}
func (host) Lstat(name string) (fs.FileInfo, error)       { return os.Lstat(name) }
func (host) Readlink(name string) (string, error)         { return os.Readlink(name) }
func (host) Symlink(target, name string) error            { return os.Symlink(target, name) }
func (host) MkdirAll(name string, perm fs.FileMode) error { return os.MkdirAll(name, perm) }
func (host) Rename(oldName, newName string) error         { return os.Rename(oldName, newName) }
func (host) Remove(name string) error                     { return os.Remove(name) }
func (host) RemoveAll(name string) error                  { return os.RemoveAll(name) }
