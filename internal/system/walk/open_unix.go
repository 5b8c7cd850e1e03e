//go:build unix

package walk

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// openFile goes to the system directly, because an os.File for each costs a sixth of a search's time.
func (f *folder) openFile(name string) (io.ReadCloser, error) {
	fd, err := f.openAt(name, unix.O_NONBLOCK)
	return descriptor(fd), err
}

func (f *folder) openFolder(name string) (*os.File, error) {
	fd, err := f.openAt(name, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), f.Path+"/"+name), nil
}

// openAt cannot leave the roots: it takes one name and follows no link.
func (f *folder) openAt(name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(int(f.file.Fd()), name, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

type descriptor int

func (d descriptor) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(d), p); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (d descriptor) Close() error { return unix.Close(int(d)) }
