package servetest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// Beside times two pieces of work in turn, so that both meet the same load, and
// reports the median of each and their ratio.
func Beside(b *testing.B, ours, peer func()) {
	b.Helper()
	var times [2][]time.Duration
	for b.Loop() {
		for i, work := range []func(){ours, peer} {
			start := time.Now()
			work()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(all []time.Duration) float64 {
		return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "ms")
	b.ReportMetric(median(times[1]), "peer-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
}

// A WireClient writes the protocol's lines itself. It is for benchmarks in
// which the SDK's client would cost as much as the server.
type WireClient struct {
	tb  testing.TB
	cmd *exec.Cmd
	in  io.Writer
	out *bufio.Reader
	id  int
}

// Wire starts a program and shakes hands with it.
func Wire(tb testing.TB, command ...string) *WireClient {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), command[0], command[1:]...)
	in, err := cmd.StdinPipe()
	Must(tb, err)
	out, err := cmd.StdoutPipe()
	Must(tb, err)
	Must(tb, cmd.Start())
	w := &WireClient{tb: tb, cmd: cmd, in: in, out: bufio.NewReader(out)}
	tb.Cleanup(w.kill)
	w.request(
		"initialize",
		Args{"protocolVersion": "2025-11-25", "capabilities": Args{}, "clientInfo": Args{"name": "bench", "version": "1"}},
	)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

// Call makes a call that must succeed.
func (w *WireClient) Call(name string, args Args) {
	w.request("tools/call", Args{"name": name, "arguments": args})
}

func (w *WireClient) request(method string, params Args) {
	w.id++
	Must(w.tb, json.NewEncoder(w.in).Encode(Args{"jsonrpc": "2.0", "id": w.id, "method": method, "params": params}))
	reply, err := w.out.ReadBytes('\n')
	if err != nil || !bytes.Contains(reply, []byte(`"result":`)) || bytes.Contains(reply, []byte(`"isError":true`)) {
		w.tb.Fatalf("%s failed: %v %s", method, err, reply)
	}
}

func (w *WireClient) kill() {
	_ = w.cmd.Process.Kill() // it may have ended already
	_ = w.cmd.Wait()
}

// ListOnce starts a program, lists its tools and ends it. It returns the MiB that it needed.
func ListOnce(tb testing.TB, command ...string) float64 {
	tb.Helper()
	w := Wire(tb, command...)
	defer w.kill()
	w.request("tools/list", Args{})
	return PeakMiB(tb, w.cmd.Process.Pid)
}
