package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkOverhead reads a small file through the gateway and, as the peer, directly.
func BenchmarkOverhead(b *testing.B) {
	bin := servetest.BuildAll(b, "gateway", "filesystem")
	a := args{"path": servetest.Folder(b, servetest.Files{"a": "a small file\n"}) + "/a"}
	spawn := func(name string) *servetest.Client {
		cmd := exec.CommandContext(b.Context(), bin+"/mcp-"+name)
		cmd.Env = configured(b, "servers: {filesystem: }")
		return servetest.Spawn(b, cmd)
	}
	through, direct := spawn("gateway"), spawn("filesystem")
	servetest.Beside(b, func() { through.OK("filesystem_read", a) }, func() { direct.OK("read", a) })
}

// BenchmarkCrowd has 200 clients call without a pause for a minute.
func BenchmarkCrowd(b *testing.B) {
	bin := servetest.BuildAll(b, "gateway", "filesystem")
	a := args{"path": servetest.Folder(b, servetest.Files{"a": "a small file\n"}) + "/a"}
	cmd := exec.CommandContext(b.Context(), bin+"/mcp-gateway", "--http", "0")
	cmd.Env = configured(b, "servers: {filesystem: }", "MCP_HTTP_TOKEN=the-token")
	stderr, err := cmd.StderrPipe()
	servetest.Must(b, errors.Join(err, cmd.Start()))
	b.Cleanup(func() { _ = cmd.Wait() })
	var url string
	_, err = fmt.Fscanf(stderr, "Serving %s\n", &url)
	servetest.Must(b, err)
	for b.Loop() {
		var calls, failures atomic.Int64
		var crowd sync.WaitGroup
		end := time.Now().Add(time.Minute)
		for range 200 {
			c := servetest.Connect(b, strings.TrimSuffix(url, "/mcp"), "the-token")
			crowd.Go(func() {
				for ; time.Now().Before(end); calls.Add(1) {
					if c.Call(b.Context(), "filesystem_read", a).IsError {
						failures.Add(1)
					}
				}
			})
		}
		time.Sleep(time.Until(end) - 30*time.Second)
		b.ReportMetric(servetest.PeakMiB(b, cmd.Process.Pid), "MiB-at-30s")
		crowd.Wait()
		b.ReportMetric(servetest.PeakMiB(b, cmd.Process.Pid), "MiB-at-60s")
		b.ReportMetric(float64(calls.Load())/60, "calls/s")
		b.ReportMetric(float64(failures.Load()), "errors")
	}
}
