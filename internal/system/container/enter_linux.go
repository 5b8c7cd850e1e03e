package container

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// runAs is set by the images. Children do not inherit it, so only the first server of a container enters.
	runAs = "MCP_RUN_AS"
	// firstFolder is the images' own working folder.
	firstFolder = "/root"
	spareHome   = "/tmp/home"
	// unmapped is the owner of what belongs to nobody whom a user namespace knows.
	unmapped = 65534
	// These are secure bits, of capabilities(7).
	noSetuidFixup, keepCaps = 1 << 2, 1 << 4
)

// Enter fits the process to the container that it was started in: its working folder, its user and its home.
// It may start the program afresh, so it comes first. usesData says that the server has a store in Data.
func Enter(usesData bool) error {
	c := Find(os.Environ())
	wanted := strings.ToLower(strings.TrimSpace(os.Getenv(runAs)))
	if c == nil || wanted == "" {
		return nil
	}
	if wanted != "owner" && wanted != "root" {
		return errors.New(runAs + " must be owner or root")
	}
	if here, _ := os.Getwd(); here == firstFolder && !c.Keeps(here) {
		if project := c.project(usesData, isFolder); project != "" {
			_ = os.Chdir(project) // one that is closed to this user gives its error at the first call
		}
	}
	if user, group, ok := c.owner(); ok && wanted == "owner" && os.Getuid() == 0 {
		if err := become(user, group); err != nil {
			return fmt.Errorf("the server could not become user %d, who owns the mounted folder: %w; %s=root keeps it root", user, err, runAs)
		}
	}
	err := c.findHome()
	nameUser()
	return err
}

// nameUser gives the user an account, without which OpenSSH does not run. Only the images with Debian have this file.
func nameUser() {
	// The group is nogroup, because the library that reads the file skips an account whose group has a low number.
	account := fmt.Sprintf("user:x:%d:%d::%s:/bin/bash\n", os.Getuid(), unmapped, os.Getenv("HOME"))
	if file, err := os.Readlink("/var/lib/extrausers/passwd"); err == nil && os.Getuid() != 0 {
		_ = os.WriteFile(file, []byte(account), 0o644) // a program that needs it will say so
	}
}

// owner returns whose new files should be: the owner of the working folder's mount, or else of the first other that root does not own.
func (c *Container) owner() (user, group int, ok bool) {
	mounts := c.usersMounts()
	if here, _ := os.Getwd(); c.Keeps(here) && !c.mountOf(here).readOnly && c.mountOf(here).volume() == "" {
		mounts = []mount{{point: here}}
	}
	for _, m := range mounts {
		var info unix.Stat_t
		if !m.readOnly && unix.Stat(m.point, &info) == nil && info.Uid != 0 && info.Uid != unmapped {
			return int(info.Uid), int(info.Gid), true
		}
	}
	return 0, 0, false
}

// become starts the program afresh as another user, so that whatever it or its children create is that user's.
// It keeps the capabilities that it has, or stores that were written as root would no longer open.
// Without those that this takes, as under --cap-drop ALL, it does nothing.
func become(user, group int) error {
	// Capabilities belong to a thread, and the new program gets those of the one that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	const needed = 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID
	if sets[0].Effective&needed != needed {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_KEEPCAPS, 1, 0, 0, 0); err != nil {
		return err
	}
	// Without this, access(2) ignores the capabilities, and dpkg for one gives up. An engine may not allow it.
	_ = unix.Prctl(unix.PR_SET_SECUREBITS, noSetuidFixup|keepCaps, 0, 0, 0)
	if err := errors.Join(syscall.Setgid(group), syscall.Setuid(user)); err != nil {
		return err
	}
	for i := range sets {
		sets[i].Inheritable = sets[i].Permitted
	}
	if err := unix.Capset(&header, &sets[0]); err != nil {
		return err
	}
	for capability := range uintptr(unix.CAP_LAST_CAP + 1) {
		_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_RAISE, capability, 0, 0) // it refuses those that the process lacks
	}
	return syscall.Exec(program, os.Args, os.Environ())
}

// findHome gives state a volume if there is one, and gives programs somewhere to write under --read-only.
func (c *Container) findHome() error {
	places := map[string]string{}
	if home := os.Getenv("HOME"); !canWrite(home) && os.MkdirAll(spareHome, 0o700) == nil {
		// What is mounted below the home, such as keys, must still be found there.
		if slices.ContainsFunc(c.usersMounts(), func(m mount) bool { return within(home, m.point) }) {
			places["XDG_STATE_HOME"] = spareHome + "/.local/state"
			places["XDG_CACHE_HOME"] = spareHome + "/.cache"
		} else if err := os.Setenv("HOME", spareHome); err != nil {
			return err
		}
	}
	// A folder of the host at Data may be the user's project.
	if m := c.mountOf(Data); m.lasts() && m.volume() != "" && canWrite(Data) {
		places["XDG_STATE_HOME"] = fmt.Sprintf("%s/state-%d", Data, os.Getuid())
	}
	for name, place := range places {
		if os.Getenv(name) != "" {
			continue
		}
		if err := os.Setenv(name, place); err != nil {
			return err
		}
	}
	return nil
}

func canWrite(folder string) bool {
	return unix.Faccessat(unix.AT_FDCWD, folder, unix.W_OK, unix.AT_EACCESS) == nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
