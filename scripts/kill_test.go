package main

import (
	"os/exec"
	"testing"

	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAKilledServerLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/spawn", `stay() { echo "trap '' TERM; echo \$\$ > $1; sleep 300"; }
		timeout 300 sh -c "$(stay group)" &
		(setsid sh -c "$(stay daemon)" &)
		(env -i timeout 300 sh -c "$(stay unmarked)" &)
		env -i setsid sh -c "$(stay descendant)" &
		wait`, 0o644)
	cmd := exec.Command(servetest.Build(t, "scripts"))
	cmd.Env = servetest.Environ(t, `SCRIPTS=[{"name": "it", "description": "d", "path": "spawn", "working_dir": "`+dir+`"}]`)
	c := servetest.Spawn(t, cmd)
	go c.Call(t.Context(), "it", nil)
	kinds := []string{"group", "daemon", "unmarked", "descendant"}
	for _, kind := range kinds {
		proctest.PID(t, dir+"/"+kind)
	}
	servetest.Must(t, c.Process.Kill())
	for _, kind := range kinds {
		proctest.Ends(t, dir+"/"+kind)
	}
}
