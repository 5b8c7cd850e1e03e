// Package storetest puts a server's store under the strain of several real processes.
package storetest

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// Spawn starts a program with the given NAME=value settings.
func Spawn(tb testing.TB, program string, env ...string) *servetest.Client {
	tb.Helper()
	cmd := exec.Command(program)
	cmd.Env = servetest.Environ(tb, env...)
	return servetest.Spawn(tb, cmd)
}

// SpawnOnFullDisk is Spawn for a process that cannot make a file grow past 8 KiB.
func SpawnOnFullDisk(tb testing.TB, program string, env ...string) *servetest.Client {
	tb.Helper()
	cmd := exec.Command(servetest.Program(tb, "sh"), "-c", `ulimit -f 16 && exec "$0"`, program)
	cmd.Env = servetest.Environ(tb, env...)
	return servetest.Spawn(tb, cmd)
}

// WithKills has four processes at a time call write over and over, each time
// with a new key, and kills each process at a random moment. It returns the keys
// of the writes that were acknowledged.
func WithKills(t *testing.T, program string, env []string, write func(c *servetest.Client, key string) servetest.Reply) []string {
	t.Helper()
	var (
		workers      sync.WaitGroup
		mu           sync.Mutex
		acknowledged []string
	)
	for worker := range uint64(4) {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(worker, 1))
			for life := range 4 {
				c := Spawn(t, program, env...)
				safe := 2 + random.IntN(6) // the writes before the kill is set off
				for n := 0; ; n++ {
					if n == safe {
						time.AfterFunc(time.Duration(random.IntN(20_000))*time.Microsecond, func() { _ = c.Process.Kill() })
					}
					key := fmt.Sprintf("w%dl%dn%d", worker, life, n)
					if reply := write(c, key); reply.IsError {
						if n < safe || reply.Result != nil {
							t.Errorf("a live process refused %s: %s", key, reply.Text)
						}
						break
					}
					mu.Lock()
					acknowledged = append(acknowledged, key)
					mu.Unlock()
				}
			}
		})
	}
	workers.Wait()
	return acknowledged
}

// Time returns the mean time of n calls, in milliseconds.
func Time(n int, call func(i int)) float64 {
	start := time.Now()
	for i := range n {
		call(i)
	}
	return time.Since(start).Seconds() * 1000 / float64(n)
}
