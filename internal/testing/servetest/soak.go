package servetest

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/serve"
)

const (
	soakCalls   = 200 // unless TEST_SOAK_CALLS says otherwise
	soakClients = 4
	soakLimit   = 4000
	// hangTime only keeps a hung call from holding the test; no call should come near it.
	hangTime = 2 * time.Minute
	// allowedGrowth is room for caches and for what the calls have stored, over the second half of a soak.
	allowedGrowth = 32 << 20
)

// Soak sends every tool generated arguments, valid and not, from a scratch
// folder, and cancels some calls. It fails on a panic, a hang, a print, a reply
// over the limit, growing memory, or a goroutine, descriptor or child that
// outlives the server. env must point the server at fakes.
func Soak[Config any](t *testing.T, s serve.Server[Config], samples Samples, env ...string) {
	t.Helper()
	calls, seed := envNumber("TEST_SOAK_CALLS", soakCalls), envNumber("TEST_SOAK_SEED", 1)
	env = append(env, "MCP_MAX_OUTPUT="+strconv.Itoa(soakLimit))
	t.Chdir(t.TempDir())
	tools, err := s.Tools(Environ(t, env...))
	Must(t, err)
	printed := captureStdout(t)
	before := takeCensus()

	c, g := Start(t, s, env...), &generator{Samples: samples, tools: tools}
	round := func(half uint64) {
		var clients sync.WaitGroup
		for client := range uint64(soakClients) {
			random := rand.New(rand.NewPCG(uint64(seed), half*soakClients+client))
			clients.Go(func() {
				for i := 0; i < calls/2/soakClients && !t.Failed(); i++ {
					c.soakOnce(g, random, tools[(i*soakClients+int(client))%len(tools)].Name)
				}
			})
		}
		clients.Wait()
	}
	round(0)
	halfway := liveHeap()
	round(1)
	if growth := liveHeap() - halfway; growth > allowedGrowth {
		t.Errorf("memory grew by %d MiB", growth>>20)
	}
	if g.successes.Load() == 0 {
		t.Error("no call succeeded, so the soak reached little; add samples")
	}
	c.Stop()
	Lacks(t, c.Stderr(), "panic", "did not stop")
	Equal(t, Read(t, printed), "")
	before.awaitReturn(t)
}

func envNumber(name string, fallback int) int {
	n, _ := strconv.Atoi(os.Getenv(name))
	return cmp.Or(n, fallback)
}

func (c *Client) soakOnce(g *generator, random *rand.Rand, name string) {
	args, patience := g.arguments(random, name), hangTime
	if random.IntN(6) == 0 {
		patience = time.Duration(random.IntN(5000)) * time.Microsecond
	}
	ctx, cancel := context.WithTimeout(c.tb.Context(), patience)
	defer cancel()
	switch reply := c.Call(ctx, name, args); {
	case reply.Result == nil && ctx.Err() != nil && patience < hangTime:
	case reply.Result == nil, strings.Contains(reply.Text, "internal error"):
		c.tb.Errorf("%s %.500q: %.500s", name, args, reply.Text)
	case utf8.RuneCountInString(reply.Text) > soakLimit:
		c.tb.Errorf("%s %.500q: a reply of %d characters", name, args, utf8.RuneCountInString(reply.Text))
	case !reply.IsError:
		g.learn(reply.Result.StructuredContent)
	}
}

func captureStdout(t *testing.T) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	Must(t, err)
	original := os.Stdout
	os.Stdout = file
	t.Cleanup(func() {
		os.Stdout = original
		file.Close()
	})
	return file.Name()
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A census counts what the test's process holds. Only Linux shows descriptors and children.
type census struct {
	goroutines      int
	files, children []string
}

func takeCensus() (c census) {
	var stacks strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2) // a Builder takes everything
	for stack := range strings.SplitSeq(stacks.String(), "\n\n") {
		// Idle connections to a fake belong to a pool that ends with the process, and are bounded by it.
		if strings.Contains(stack, "/mcps/") || strings.Contains(stack, "go-sdk") {
			c.goroutines++
		}
	}
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, err := os.Readlink(
			link,
		); err == nil && !strings.HasPrefix(target, "socket:") &&
			!strings.HasPrefix(target, "anon_inode:") {
			c.files = append(c.files, target)
		}
	}
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		ids, _ := os.ReadFile(list) // its thread may have ended
		c.children = append(c.children, strings.Fields(string(ids))...)
	}
	return c
}

func (c census) awaitReturn(t *testing.T) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		now := takeCensus()
		if now.goroutines <= c.goroutines && len(now.files) <= len(c.files) && len(now.children) <= len(c.children) {
			return
		}
		if time.Now().After(deadline) {
			var stacks strings.Builder
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			t.Fatalf("something outlived the server:\nbefore %+v\nafter  %+v\n%s", c, now, &stacks)
		}
	}
}
