package proc

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAShellMayLackItsFlag(t *testing.T) {
	for line, want := range map[string]Shell{
		"sh":                 {"sh -c", "sh"},
		" bash -x ":          {"bash -x -c", "bash -x"},
		"bash -lc":           {"bash -lc", "bash -l"},
		"bash --norc":        {"bash --norc -c", "bash --norc"},
		"sudo -n 'my sh' -c": {"sudo -n 'my sh' -c", "sudo -n 'my sh'"},
		"pwsh -Command":      {"pwsh -Command", "pwsh"},
	} {
		var got Shell
		servetest.Must(t, got.UnmarshalText([]byte(line)))
		servetest.Equal(t, got, want)
	}
}
