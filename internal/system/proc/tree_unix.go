//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// A tree is a session and whatever can be traced to it.
type tree struct {
	leader int    // also the id of the session and of its first process group; 0 for none
	marker string // the start of an entry in the environment of its members
	// known holds the start time of each member seen, which stays one after its parent has gone.
	known map[int]string
}

func startTree(cmd *exec.Cmd, c Command, marker string) (*tree, error) {
	// A new session has no terminal unless it is given one, so a password prompt fails rather than hangs.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal != nil, Credential: c.User.credential()}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{leader: cmd.Process.Pid, marker: marker + "\x00"}, nil
}

// strays returns the processes that carry a Runner's marker and lead no Process.
func strays(marker string) *tree { return &tree{marker: marker + "="} }

func (t *tree) terminate() bool {
	found := t.signal(syscall.SIGTERM)
	if found {
		t.signal(syscall.SIGCONT) // a suspended process would not see it
	}
	return found
}

func (t *tree) kill() bool { return t.signal(syscall.SIGKILL) }

// lingers reports cheaply whether anything is left in the group of a leader that has been waited for.
func (t *tree) lingers() bool {
	t.reap()
	return t.signalGroup(0)
}

// reap collects the group's dead orphans, which fall to the server when it is a container's first process.
func (t *tree) reap() {
	for {
		if pid, _ := syscall.Wait4(-t.leader, nil, syscall.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}

func (t *tree) release() { t.reap() }

func (t *tree) signalGroup(sig syscall.Signal) bool {
	return t.leader > 0 && syscall.Kill(-t.leader, sig) == nil
}

func exitStatus(state *os.ProcessState) (code int, signal string) {
	if state == nil {
		return -1, ""
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), unix.SignalName(status.Signal())
	}
	return state.ExitCode(), ""
}

// readWaiting returns what a pipe holds, without waiting for more.
func readWaiting(pipe *os.File) []byte {
	const largestPipe = 1 << 20
	data := make([]byte, largestPipe)
	size := 0
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			for size < len(data) { // a terminal gives a few KiB at a time
				n, _ := syscall.Read(int(fd), data[size:]) // an empty pipe gives an error
				if n <= 0 {
					return
				}
				size += n
			}
		})
	}
	return data[:size]
}
