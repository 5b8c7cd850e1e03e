//go:build unix

package proc

import (
	"fmt"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// openTerminal returns our end of a new pseudo-terminal, and the child's.
func openTerminal(size Size, owner *User) (ours, childs *os.File, err error) {
	blocking, childs, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrNoTerminal, err)
	}
	defer blocking.Close()
	err = pty.Setsize(blocking, &pty.Winsize{Rows: uint16(size.Rows), Cols: uint16(size.Columns)})
	if err == nil && owner != nil {
		err = childs.Chown(owner.UID, -1)
	}
	if err == nil {
		ours, err = withDeadlines(blocking)
	}
	if err != nil {
		childs.Close()
		return nil, nil, fmt.Errorf("%w: %w", ErrNoTerminal, err)
	}
	return ours, childs, nil
}

// withDeadlines returns a copy of a file on which a read can be interrupted. The library leaves its own in blocking mode.
func withDeadlines(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}
