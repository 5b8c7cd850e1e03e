package sandbox

import (
	"os"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

func kernelVersion() int {
	version, _ := ll.LandlockGetABIVersion()
	return max(version, 0)
}

func (s *Sandbox) exec(program string, args, env []string) error {
	const (
		overwrite = ll.AccessFSWriteFile | ll.AccessFSTruncate
		write     = overwrite | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
			ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
		// These are allowed nowhere: a device node in the workspace would lead to the whole disk.
		makeDevice = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	)
	config := landlock.Config{HandledAccessFS: write | makeDevice | ll.AccessFSReadFile}
	if !s.TCP {
		config.HandledAccessNet = ll.AccessNetBindTCP | ll.AccessNetConnectTCP
	}
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty"}
	// A command may open its own terminal by name, but nobody else's.
	if input, _ := os.Readlink("/proc/self/fd/0"); strings.HasPrefix(input, "/dev/pts/") {
		devices = append(devices, input)
	}
	open := []string{"/"}
	if len(s.Hidden) > 0 {
		open = readable("/", s.Hidden)
	}
	err := config.Restrict(
		landlock.PathAccess(ll.AccessFSReadFile, open...).IgnoreIfMissing(),
		landlock.PathAccess(write, s.Writable...),
		landlock.PathAccess(write, "/dev/shm").IgnoreIfMissing(),
		landlock.PathAccess(overwrite, devices...).IgnoreIfMissing(),
	)
	if err != nil {
		return err
	}
	return syscall.Exec(program, args, env)
}
