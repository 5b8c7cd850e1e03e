package filelock

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// lockItself locks the file that path leads to, if there is one. release is never nil.
func lockItself(path string, exclusive bool) (release func(), err error) {
	flag, kind := os.O_RDONLY, int16(unix.F_RDLCK)
	if exclusive {
		flag, kind = os.O_RDWR, unix.F_WRLCK
	}
	for {
		file, err := os.OpenFile(path, flag|unix.O_NONBLOCK, 0)
		if err != nil {
			return func() {}, nil //nolint:nilerr // the caller opens the file next, and knows what its absence means
		}
		release := func() { file.Close() }
		// The byte lies beyond any content, because on SMB a lock also bars reading and writing.
		lastByte := unix.Flock_t{Type: kind, Start: math.MaxInt64 - 1, Len: 1}
		// Where the file system has no such locks, the lock file is all that there is.
		for errors.Is(unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLKW, &lastByte), unix.EINTR) {
			continue
		}
		locked, lockedErr := file.Stat()
		now, nowErr := os.Stat(path)
		switch {
		case lockedErr != nil || nowErr != nil:
			return release, nil //nolint:nilerr // as above
		case Detached(path, now):
			return release, fmt.Errorf("%s is mounted as a single file, and the file behind the mount has been replaced, "+
				"so changes here would be lost; mount its folder instead, and restart this server", path)
		case os.SameFile(locked, now):
			return release, nil
		}
		release() // it was replaced during the wait
	}
}

// Detached reports whether a path leads to a file that has been deleted or replaced, as the mount of a single file can.
func Detached(path string, info fs.FileInfo) bool {
	if links(info) > 0 {
		return false
	}
	// Some file systems count no links at all.
	folder, err := os.Stat(filepath.Dir(path))
	return err == nil && links(folder) > 0
}

func links(info fs.FileInfo) uint64 {
	return uint64(info.Sys().(*syscall.Stat_t).Nlink) //nolint:unconvert // its type depends on the processor
}
