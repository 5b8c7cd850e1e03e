package pgtest

import (
	"os/exec"
	"testing"
)

// dropRoot has nothing to do: pg_ctl drops an administrator's rights itself.
func dropRoot(testing.TB, *exec.Cmd) {}
