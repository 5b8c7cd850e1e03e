//go:build unix

package change

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// isLockedElsewhere takes the folder's advisory lock if it can. A file system without locks has no other holder.
func isLockedElsewhere(folder *os.File) bool {
	return errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func owner(info fs.FileInfo) (user, group int) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Uid), int(stat.Gid)
	}
	return -1, -1
}
