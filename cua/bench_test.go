package main

import (
	"fmt"
	"os/exec"
	"slices"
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
	ours, peer := bothServers(b, "MCP_MAX_OUTPUT=10000000")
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

// BenchmarkApplications gives the sizes of snapshots of real applications' pages.
func BenchmarkApplications(b *testing.B) {
	admin, _ := startAdmin(b)
	lab := startLab(b, b.TempDir())
	ours, peer := bothServers(b, "CUA_DEVELOPER_TOOLS=true")
	shows := func(b *testing.B, c *servetest.Client, text string) (snapshot string) {
		eventually(b, "the page showed "+text, func() bool {
			snapshot = c.OK("browser_snapshot", args{})
			return strings.Contains(snapshot, text)
		})
		return snapshot
	}
	signIn := "() => { id_username.value = 'admin'; id_password.value = 'sesame'; setTimeout(() => id_password.form.submit()) }"
	for _, c := range []*servetest.Client{ours, peer} {
		c.OK("browser_navigate", args{"url": admin + "/admin/"})
		c.OK("browser_evaluate", args{"function": signIn})
		shows(b, c, "Site administration")
	}
	for _, page := range []struct{ name, url, text string }{
		{"index", admin + "/admin/", "Recent actions"},
		{"list", admin + "/admin/auth/user/", "clerk11"},
		{"form", admin + "/admin/auth/user/2/change/", "Chosen user permissions"},
		{"launcher", lab + "/lab?token=sesame", "Markdown File"},
	} {
		b.Run(page.name, func(b *testing.B) {
			for unit, c := range map[string]*servetest.Client{"chars": ours, "peer-chars": peer} {
				c.OK("browser_navigate", args{"url": page.url})
				b.ReportMetric(float64(utf8.RuneCountInString(shows(b, c, page.text))), unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func bothServers(b *testing.B, settings ...string) (ours, peer *servetest.Client) {
	env := browserEnv(b)
	_, wall, _ := strings.Cut(env[len(env)-1], "=")
	ours = servetest.Spawn(b, command(b, slices.Concat(env, settings), servetest.Build(b, "cua")))
	peer = servetest.Spawn(b, command(b, nil, servetest.Program(b, "node"), servetest.NodeModule(b, "browser", "@playwright/mcp/cli.js"),
		"--headless", "--isolated", "--no-sandbox", "--executable-path", servetest.Program(b, "chromium"),
		"--proxy-server", wall, "--proxy-bypass", "127.0.0.1,localhost"))
	return ours, peer
}

func command(b *testing.B, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = servetest.Environ(b, env...), b.TempDir()
	return cmd
}
