package proc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxWatched bounds the descriptors that are looked at in one select or poll.
const maxWatched = 1024

// Reading asks the kernel which system call each thread of the terminal's foreground is blocked in.
func (p *Process) Reading() Reading {
	group, wholeLines, err := foreground(p.pipes.keyboard)
	if err != nil {
		return MayBeReading
	}
	reading := false
	hidden := false // a process of another user, such as sudo
	for _, member := range processes() {
		if member.group != group {
			continue
		}
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", member.pid)) // the pattern is valid
		for _, folder := range threads {
			call, err := os.ReadFile(folder + "/syscall")
			switch {
			case errors.Is(err, fs.ErrNotExist) && !exists(folder):
			case err != nil:
				hidden = true
			case strings.HasPrefix(string(call), "running"):
				return NotReading
			default:
				reading = reading || thread{folder, p.pipes.terminalName}.waitsForTerminal(string(call))
			}
		}
	}
	// The look at every process takes a while. A program that changed the terminal's mode meanwhile was still starting.
	groupNow, wholeLinesNow, err := foreground(p.pipes.keyboard)
	if err == nil && (groupNow != group || wholeLinesNow != wholeLines) {
		return NotReading
	}
	switch {
	case reading && wholeLines:
		return ReadingLine
	case reading:
		return ReadingKeys
	case hidden:
		return MayBeReading
	}
	return NotReading
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// foreground returns the process group that may read a terminal, and whether input reaches it in whole lines.
func foreground(terminal *os.File) (group int, wholeLines bool, err error) {
	raw, err := terminal.SyscallConn()
	if err != nil {
		return 0, false, err
	}
	var id uint32
	var modes *unix.Termios
	var idErr, modesErr error
	err = raw.Control(func(fd uintptr) {
		id, idErr = unix.IoctlGetUint32(int(fd), unix.TIOCGPGRP)
		modes, modesErr = unix.IoctlGetTermios(int(fd), unix.TCGETS)
	})
	if err := errors.Join(err, idErr, modesErr); err != nil {
		return 0, false, err
	}
	return int(id), modes.Lflag&unix.ICANON != 0, nil
}

type thread struct {
	folder   string // in /proc
	terminal string // the path of the terminal in question
}

// waitsForTerminal takes a line of proc_pid_syscall(5): the number of a call, and its arguments.
func (t thread) waitsForTerminal(line string) bool {
	var number int
	var first, second uint64
	if _, err := fmt.Sscanf(line, "%d 0x%x 0x%x", &number, &first, &second); err != nil {
		return false
	}
	// amd64 also has older forms of three calls, for which other processors have no name.
	older := map[int]int{7: unix.SYS_PPOLL, 23: unix.SYS_PSELECT6, 232: unix.SYS_EPOLL_PWAIT}
	if newer, ok := older[number]; ok && runtime.GOARCH == "amd64" {
		number = newer
	}
	var descriptors []int
	switch number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_SPLICE:
		descriptors = []int{int(first)}
	case unix.SYS_PSELECT6:
		descriptors = t.selected(second, min(first, maxWatched))
	case unix.SYS_PPOLL:
		descriptors = t.polled(first, min(second, maxWatched))
	case unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
		descriptors = t.registered(first)
	}
	for _, fd := range descriptors {
		path, _ := os.Readlink(t.folder + "/fd/" + strconv.Itoa(fd)) // one that has been closed has no path
		if path == t.terminal || path == "/dev/tty" {
			return true
		}
	}
	return false
}

// selected reads the set of descriptors that a select waits to read from.
func (t thread) selected(address, count uint64) (descriptors []int) {
	for i, bits := range t.memory(address, (count+7)/8) {
		for bit := range 8 {
			if bits&(1<<bit) != 0 {
				descriptors = append(descriptors, 8*i+bit)
			}
		}
	}
	return descriptors
}

// polled reads the same from the array of a poll.
func (t thread) polled(address, count uint64) (descriptors []int) {
	entries := make([]unix.PollFd, count)
	if _, err := binary.Decode(t.memory(address, uint64(binary.Size(entries))), binary.NativeEndian, entries); err != nil {
		return nil
	}
	for _, entry := range entries {
		if entry.Events&unix.POLLIN != 0 {
			descriptors = append(descriptors, int(entry.Fd))
		}
	}
	return descriptors
}

// registered lists the same for an epoll instance.
func (t thread) registered(epoll uint64) (descriptors []int) {
	info, _ := os.ReadFile(fmt.Sprintf("%s/fdinfo/%d", t.folder, epoll)) // the thread may have ended
	for line := range strings.Lines(string(info)) {
		var fd int
		var events uint32
		if _, err := fmt.Sscanf(line, "tfd: %d events: %x", &fd, &events); err == nil && events&unix.EPOLLIN != 0 {
			descriptors = append(descriptors, fd)
		}
	}
	return descriptors
}

func (t thread) memory(address, size uint64) []byte {
	file, err := os.Open(t.folder + "/mem")
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, size)
	n, _ := file.ReadAt(data, int64(address)) // a null pointer is an empty set
	return data[:n]
}
