package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func peer(b *testing.B, dir string) *exec.Cmd {
	b.Helper()
	script := servetest.NodeModule(b, "filesystem", "@modelcontextprotocol/server-filesystem/dist/index.js")
	return exec.CommandContext(b.Context(), "node", script, dir)
}

// BenchmarkGrep takes patterns with few matches, so that neither side can stop early.
func BenchmarkGrep(b *testing.B) {
	binary := servetest.Build(b, "filesystem")
	rg := servetest.Installed(b, "bench-grep", "bin/rg")
	src := filepath.Join(servetest.GoEnv(b, "GOROOT"), "src")
	for _, p := range [][2]string{
		{"literal", "ErrUnexpectedEOF"}, {"caseblind", "(?i)deadlineexceeded"},
		{"regex", `func \(\w+ \*\w+\) ServeHTTP`}, {"alternation", "ErrShortWrite|SIGWINCH|Mutex profile|teapot"},
		{"classes", `[A-Z]{12}[0-9]{6}`}, {"timestamp", `[0-9]{4}-[0-9]{2}-[0-9]{2}.[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}`},
		{"hex", `[0-9a-f]{8}-[0-9a-f]{4}-`}, {"words", `^[a-z]+ [a-z]+ [A-Z][a-z]+$`},
	} {
		for _, confined := range []string{"", src} {
			b.Run(fmt.Sprintf("%s/roots=%t", p[0], confined != ""), func(b *testing.B) {
				cmd := exec.CommandContext(b.Context(), binary)
				cmd.Env = servetest.Environ(b, "FILESYSTEM_ROOTS="+confined)
				c := servetest.Spawn(b, cmd)
				var ours, theirs int
				servetest.Beside(b, func() {
					ours = *servetest.Get[grepResult](c, "grep", args{"pat": p[1], "path": src}).Total
				}, func() {
					out, err := exec.CommandContext(b.Context(), rg, "--hidden", "-n", p[1], src).Output()
					servetest.Must(b, err)
					theirs = bytes.Count(out, []byte("\n"))
				})
				b.ReportMetric(float64(ours), "matches")
				b.ReportMetric(float64(theirs), "peer-matches")
			})
		}
	}
}

func BenchmarkStartToToolList(b *testing.B) {
	binary, node := servetest.Build(b, "filesystem"), peer(b, b.TempDir()).Args
	var ours, theirs float64
	servetest.Beside(b, func() { ours = servetest.ListOnce(b, binary) }, func() { theirs = servetest.ListOnce(b, node...) })
	b.ReportMetric(ours, "MiB")
	b.ReportMetric(theirs, "peer-MiB")
}

// BenchmarkStartBesideRelease starts it beside the binary that BENCH_FILESYSTEM_PEER names, such as an earlier release.
// Without one the peer is a second copy, which shows the noise.
func BenchmarkStartBesideRelease(b *testing.B) {
	binary := servetest.Build(b, "filesystem")
	release := cmp.Or(os.Getenv("BENCH_FILESYSTEM_PEER"), binary)
	var ours, theirs float64
	servetest.Beside(b, func() { ours = servetest.ListOnce(b, binary) }, func() { theirs = servetest.ListOnce(b, release) })
	b.ReportMetric(ours, "MiB")
	b.ReportMetric(theirs, "peer-MiB")
}

func BenchmarkReadSmallFile(b *testing.B) {
	dir := servetest.Folder(b, servetest.Files{"a.txt": string(bytes.Repeat([]byte("a line of a small file\n"), 20))})
	ours, theirs := servetest.Wire(b, servetest.Build(b, "filesystem")), servetest.Wire(b, peer(b, dir).Args...)
	a := args{"path": filepath.Join(dir, "a.txt")}
	servetest.Beside(b, func() { ours.Call("read", a) }, func() { theirs.Call("read_text_file", a) })
}

func BenchmarkMiddleOfALargeLog(b *testing.B) {
	path, line := filepath.Join(b.TempDir(), "large.log"), fmt.Appendf(nil, "%099d\n", 0)
	servetest.Must(b, os.WriteFile(path, bytes.Repeat(line, 2_000_000), 0o644))
	c := servetest.Spawn(b, exec.CommandContext(b.Context(), servetest.Build(b, "filesystem")))
	for b.Loop() {
		c.OK("read", args{"path": path, "offset": 1_000_000, "limit": 50})
	}
	b.ReportMetric(c.PeakMiB(), "MiB")
}

// BenchmarkFirstPDF gives each process an empty cache, so that it compiles the PDF engine.
func BenchmarkFirstPDF(b *testing.B) {
	binary := servetest.Build(b, "filesystem")
	pdf := filepath.Join(servetest.Root(b), "internal", "document", "testdata", "manual.pdf")
	for b.Loop() {
		cmd := exec.CommandContext(b.Context(), binary)
		cmd.Env = servetest.Environ(b, "XDG_CACHE_HOME="+b.TempDir())
		c := servetest.Spawn(b, cmd)
		c.OK("read", args{"path": pdf})
		b.ReportMetric(c.PeakMiB(), "MiB")
		c.Stop()
	}
}
