//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// watchdogScript remembers the last line that it read, and stops those process groups when its input ends.
const watchdogScript = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
kill -s TERM -- $groups; sleep 1; kill -s KILL -- $groups`

// A watchdog is a process that stops the trees of a server that was killed outright.
type watchdog struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

// guard makes live the trees to stop. Without a /bin/sh there is no watchdog.
func (w *watchdog) guard(live map[*Process]bool) {
	if w.cmd == nil && len(live) > 0 {
		cmd := exec.Command("/bin/sh", "-c", watchdogScript)
		cmd.Dir = "/"
		cmd.Env = []string{"PATH=/usr/bin:/bin"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if input, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
			w.cmd = cmd
			w.input = input
		}
	}
	if w.cmd == nil {
		return
	}
	var line []byte
	for p := range live {
		line = fmt.Appendf(line, "-%d ", p.PID())
	}
	if _, err := w.input.Write(append(line, '\n')); err != nil {
		w.dismiss() // something killed it; the next command starts another
	}
}

func (w *watchdog) dismiss() {
	if w.cmd != nil {
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
		w.cmd = nil
	}
}
