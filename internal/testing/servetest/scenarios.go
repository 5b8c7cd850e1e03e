package servetest

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcps/mcps/internal/mcp/serve"
)

// Main is a server's TestMain. It puts the real program on PATH as
// mcp-<name>, for Scenarios and Spawn, without compiling it again.
func Main[Config any](m *testing.M, s serve.Server[Config]) {
	testscript.Main(m, map[string]func(){"mcp-" + s.Name: func() { serve.Main(s) }})
}

// Scenarios runs each testdata/*.txtar as a testscript, with the given NAME=value settings.
func Scenarios(t *testing.T, env ...string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true, UpdateScripts: updating(),
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return nil
		},
	})
}
