package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a job object. Windows ends its members when the server's handle
// closes, so there is no need for a marker or a watchdog.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd, _ Command, _ string) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
		err = cmd.Start()
	}
	if err != nil {
		t.release()
		return nil, err
	}
	// This fails for a process that has ended already.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return t, nil
}

func strays(string) *tree { return &tree{} }

// terminate kills, since Windows has no gentler way to end a program without a window.
func (t *tree) terminate() bool { return t.kill() }

func (t *tree) kill() bool { return t.alive() && windows.TerminateJobObject(t.job, 1) == nil }

func (t *tree) alive() bool {
	var accounting struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_                     [4]int64
		_, _, activeProcesses uint32
		_                     uint32
	}
	return t.job != 0 && windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil) == nil && accounting.activeProcesses > 0
}

func (t *tree) lingers() bool { return t.alive() }
func (t *tree) release()      { _ = windows.CloseHandle(t.job) }

func exitStatus(state *os.ProcessState) (code int, signal string) { return state.ExitCode(), "" }

func readWaiting(*os.File) []byte { return nil }

func openTerminal(Size, *User) (ours, childs *os.File, err error) {
	return nil, nil, fmt.Errorf("%w on Windows", ErrNoTerminal)
}

func (t *tree) reap() {}

type watchdog struct{}

func (watchdog) guard(map[*Process]bool, string) {}
func (watchdog) dismiss()                        {}

// A User is an account that commands can be run as.
type User struct {
	Name, Home string
	UID, GID   int
}

// LookupUser always fails on Windows.
func LookupUser(string) (*User, error) {
	return nil, errors.New("commands cannot be run as another user on Windows")
}
