//go:build unix

package pgtest

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const nobody = 65534

// dropRoot gives cmd and its folder to another user, because PostgreSQL refuses to run as root.
func dropRoot(tb testing.TB, cmd *exec.Cmd) {
	tb.Helper()
	if os.Geteuid() == 0 {
		servetest.Must(tb, os.Chown(cmd.Dir, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}
