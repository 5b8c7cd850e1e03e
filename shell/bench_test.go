package main

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkPlainCall times "echo hi" through the server, beside starting the same shell directly.
func BenchmarkPlainCall(b *testing.B) {
	c := servetest.Wire(b, servetest.Build(b, "shell"))
	servetest.Beside(b, func() { c.Call("execute_command", args{"script": "echo hi"}) }, func() {
		_, err := exec.Command("sh", "-c", "echo hi").Output()
		servetest.Must(b, err)
	})
}

// BenchmarkPlainCallBesideRelease times it beside the binary that BENCH_SHELL_PEER names, such as an earlier release.
// Without one the peer is a second copy, which shows the noise.
func BenchmarkPlainCallBesideRelease(b *testing.B) {
	binary := servetest.Build(b, "shell")
	ours, peer := servetest.Wire(b, binary), servetest.Wire(b, cmp.Or(os.Getenv("BENCH_SHELL_PEER"), binary))
	call := args{"script": "echo hi"}
	servetest.Beside(b, func() { ours.Call("execute_command", call) }, func() { peer.Call("execute_command", call) })
}

// BenchmarkCallInASession times it in a session, beside a plain call. bash needs one more process to report its variables.
func BenchmarkCallInASession(b *testing.B) {
	for _, shell := range []string{"sh", "bash"} {
		b.Run(shell, func(b *testing.B) {
			b.Setenv("SHELL_CMD", servetest.Program(b, shell))
			c := servetest.Wire(b, servetest.Build(b, "shell"))
			servetest.Beside(b,
				func() { c.Call("execute_command", args{"script": "echo hi", "session": "work"}) },
				func() { c.Call("execute_command", args{"script": "echo hi"}) })
		})
	}
}

// BenchmarkFlood reports the peak memory for 100 MB of lines, through pipes and on a terminal.
func BenchmarkFlood(b *testing.B) {
	binary := servetest.Build(b, "shell")
	const script = `yes "$(seq -s ' ' 40)" | head -c 100000000`
	for _, through := range []string{"pipes", "terminal"} {
		b.Run(through, func(b *testing.B) {
			c := servetest.Spawn(b, exec.CommandContext(b.Context(), binary))
			for b.Loop() {
				c.OK("execute_command", args{"script": script, "terminal": through == "terminal", "timeout": 600})
			}
			b.ReportMetric(c.PeakMiB(), "MiB")
		})
	}
}
