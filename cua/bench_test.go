package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkSnapshot takes whole snapshots of the same pages, in the same headless Chromium, as @playwright/mcp does.
func BenchmarkSnapshot(b *testing.B) {
	repeat := func(n int, format string) string {
		var page strings.Builder
		for i := range n {
			fmt.Fprintf(&page, format, i)
		}
		return page.String()
	}
	site := serveSite(b, map[string]string{
		"/form":   orderForm,
		"/coupon": `<input aria-label=Code> <button>Apply</button>`,
		"/article": "<title>Article</title><nav><ul>" + repeat(60,
			"<li><a href=/section/%[1]d>Section %[1]d</a>") + "</ul></nav><main>" + repeat(200,
			"<h2>Part %[1]d</h2><p>The tide rose <em>twice</em> that day, as the <a href=/note/%[1]d>harbour log</a> records, "+
				"and the boats stayed in until evening.</p>"),
		"/table": "<title>Orders</title><table><tr><th>Pick<th>Order<th>Item<th>Price<th>Action" + repeat(1000,
			"<tr><td><input type=checkbox aria-label='Pick %[1]d'><td><a href=/order/%[1]d>No. "+
				"%[1]d</a><td>Green tea<td>%[1]d.50<td><button>Refund</button>"),
	})
	env := browserEnv(b)
	ours := servetest.Spawn(b, command(b, append(env, "MCP_MAX_OUTPUT=10000000"), servetest.Build(b, "cua")))
	_, wall, _ := strings.Cut(env[len(env)-1], "=")
	peer := servetest.Spawn(b, command(b, nil, servetest.Program(b, "node"), servetest.NodeModule(b, "browser", "@playwright/mcp/cli.js"),
		"--headless", "--isolated", "--no-sandbox", "--executable-path", servetest.Program(b, "chromium"),
		"--proxy-server", wall, "--proxy-bypass", "127.0.0.1,localhost"))
	for name, last := range map[string]string{"form": "Apply", "article": "Part 199", "table": "No. 999"} {
		b.Run(name, func(b *testing.B) {
			var sizes [2]int
			snapshot := func(i int, c *servetest.Client) func() {
				c.OK("browser_navigate", args{"url": site + "/" + name})
				return func() {
					text := c.OK("browser_snapshot", args{})
					servetest.Contains(b, text, last)
					sizes[i] = utf8.RuneCountInString(text)
				}
			}
			servetest.Beside(b, snapshot(0, ours), snapshot(1, peer))
			b.ReportMetric(float64(sizes[0]), "chars")
			b.ReportMetric(float64(sizes[1]), "peer-chars")
		})
	}
}

func command(b *testing.B, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = servetest.Environ(b, env...), b.TempDir()
	return cmd
}
