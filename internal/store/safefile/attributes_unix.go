//go:build linux || darwin

package safefile

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func hasOtherLinks(_ *os.File, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

// CopyAttributes gives file the owner, extended attributes and mode of old.
func CopyAttributes(file, old *os.File) error {
	info, err := old.Stat()
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		if err := file.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
			return err
		}
	}
	if err := copyExtendedAttributes(int(file.Fd()), int(old.Fd())); err != nil {
		return err
	}
	// Last, because a change of owner clears the set-user-id bit.
	return file.Chmod(info.Mode())
}

// copyExtendedAttributes carries over access lists and labels, among others.
func copyExtendedAttributes(to, from int) error {
	if size, _ := unix.Flistxattr(from, nil); size <= 0 {
		return nil // none, or a file system without them
	}
	buf := make([]byte, 64<<10)
	n, err := unix.Flistxattr(from, buf)
	if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(string(buf[:n]), func(r rune) bool { return r == 0 }) {
		n, err := unix.Fgetxattr(from, name, buf)
		if err != nil {
			return err
		}
		// A label that may not be set is one that the system has given the new file already.
		if err := unix.Fsetxattr(to, name, buf[:n], 0); err != nil && name != "security.selinux" && name != "com.apple.provenance" {
			return err
		}
	}
	return nil
}
