package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkGoSource works on the Go toolchain's src folder, beside one ripgrep search of it.
func BenchmarkGoSource(b *testing.B) {
	binary, rg, src := servetest.Build(b, "codemogger"), servetest.Program(b, "rg"), filepath.Join(servetest.GoEnv(b, "GOROOT"), "src")
	ripgrep := func() { servetest.Must(b, exec.CommandContext(b.Context(), rg, "-n", "ErrUnexpectedEOF", src).Run()) }
	spawn := func(db string) *servetest.Client {
		return servetest.Spawn(b, exec.CommandContext(b.Context(), binary, "--db", db))
	}
	var questions []string
	for line := range strings.Lines(servetest.Read(b, "testdata", "questions", "tuning.tsv")) {
		if columns := strings.Split(line, "\t"); columns[0] == "go" {
			questions = append(questions, columns[1])
		}
	}
	db, directory := b.TempDir(), args{"directory": src}
	c := spawn(db)
	c.OK("codemogger_index", directory)
	b.Run("reindex", func(b *testing.B) {
		servetest.Beside(b, func() { servetest.Contains(b, c.OK("codemogger_reindex", directory), " 0 changed") }, ripgrep)
	})
	for name, queries := range map[string][]string{"question": questions, "name": {"ErrUnexpectedEOF", "ReadFile", "Server.Shutdown"}} {
		b.Run(name, func(b *testing.B) {
			asked := 0
			servetest.Beside(b, func() {
				servetest.Contains(b, c.OK("codemogger_search", args{"query": queries[asked%len(queries)]}), "1. ")
				asked++
			}, ripgrep)
		})
	}
	c.Stop()
	b.Run("start-and-question", func(b *testing.B) {
		servetest.Beside(b, func() {
			c := spawn(db)
			defer c.Stop()
			c.OK("codemogger_search", args{"query": questions[0]})
		}, ripgrep)
	})
	b.Run("index", func(b *testing.B) {
		peak := 0.0
		servetest.Beside(b, func() {
			c := spawn(b.TempDir())
			defer c.Stop()
			c.OK("codemogger_index", directory)
			peak = max(peak, c.PeakMiB())
		}, ripgrep)
		b.ReportMetric(peak, "MiB")
	})
}
