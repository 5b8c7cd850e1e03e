//go:build unix

package proc

import (
	_ "embed"
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

//go:embed watchdog.sh
var watchdogScript string

// A watchdog is a process that stops the trees of a server that was killed outright.
type watchdog struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

// guard makes live the trees to stop. Without a /bin/sh there is no watchdog.
func (w *watchdog) guard(live map[*Process]bool, marker string) {
	if w.cmd == nil && len(live) > 0 {
		cmd := exec.Command("/bin/sh", "-c", watchdogScript, "watchdog", marker)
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
		line = fmt.Appendf(line, "%d ", p.PID())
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
