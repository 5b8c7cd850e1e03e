package main

import (
	"os/exec"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestChangesReachAFileThatIsMountedAlone(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"host.txt": "one two\n", "container/f": ""})
	mounted := func(program string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), servetest.Program(t, "unshare"), "--map-root-user", "--mount",
			"sh", "-c", `mount --bind host.txt container/f && cd container && exec "$0"`, program)
		cmd.Dir = dir
		cmd.Env = servetest.Environ(t)
		return cmd
	}
	// Not servetest.Missing: no package that CI could install lifts this.
	if out, err := mounted("true").CombinedOutput(); err != nil {
		t.Skipf("this system lets no user mount a file: %s", out)
	}
	c := servetest.Spawn(t, mounted("mcp-filesystem"))
	c.OK("edit", args{"path": "f", "old": "two", "new": "three"})
	servetest.Equal(t, servetest.Read(t, dir, "host.txt"), "one three\n")
	c.OK("write", args{"path": "f", "content": "4\n"})
	servetest.Equal(t, servetest.Read(t, dir, "host.txt"), "4\n")
	servetest.Contains(t, c.OK("list", nil), `"total":1`)
}
