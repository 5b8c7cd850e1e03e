package serve_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkStart times the start to the tool list, beside a bare SDK server with the same tools.
func BenchmarkStart(b *testing.B) {
	bare := filepath.Join(b.TempDir(), "bare")
	build := exec.CommandContext(b.Context(), "go", "build", "-trimpath", "-ldflags=-s -w", "-o", bare, "./testdata/bare")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	servetest.Must(b, build.Run())
	for _, server := range []string{"think", "filesystem"} {
		binary, snapshot := servetest.Build(b, server), filepath.Join(servetest.Root(b), server, "testdata", "tools.json")
		b.Run(server, func(b *testing.B) {
			servetest.Beside(b, func() { servetest.ListOnce(b, binary) }, func() { servetest.ListOnce(b, bare, snapshot) })
		})
	}
}
