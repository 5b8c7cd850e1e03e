package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestGrepPagesAddUpInOrder(t *testing.T) {
	tree := servetest.Files{}
	var want []string
	for i := range 120 {
		name := fmt.Sprintf("d%d/f%03d", i/50, i)
		tree[name] = "hit\nmiss\n\thit\n"
		want = append(want, name+":1:hit", name+":3:hit")
	}
	c, _ := start(t, tree, "MCP_MAX_OUTPUT=1000")
	var got []string
	for offset, more := 0, true; more; {
		page := servetest.Get[grepResult](c, "grep", args{"pat": "hit", "offset": offset})
		servetest.Equal(t, *page.Total, 240)
		got, offset, more = append(got, page.Matches...), page.NextOffset, page.Truncated
	}
	servetest.Equal(t, got, want)
}

func TestGrepStopsCountingAFlood(t *testing.T) {
	c, _ := start(t, servetest.Files{"a": strings.Repeat("hit\n", 5000)})
	for _, path := range []string{".", "a"} {
		page := servetest.Get[grepResult](c, "grep", args{"pat": "hit", "path": path, "offset": 2000})
		servetest.Equal(t, []any{page.Matches[0], page.Count, page.NextOffset, page.Total == nil}, []any{"a:2001:hit", 50, 2050, true})
	}
}

func TestGrepContextShowsNoLineTwice(t *testing.T) {
	c, _ := start(t, servetest.Files{"f": "1\n2\n3\nhit\nhit\n6\n7\n8\nhit\n"})
	servetest.Equal(t, servetest.Get[grepResult](c, "grep", args{"pat": "hit", "context": 2}).Matches,
		[]string{"f-2-2\nf-3-3\nf:4:hit", "f:5:hit\nf-6-6\nf-7-7", "f-8-8\nf:9:hit"})
}

func TestGrepShowsAWindowOfALongLine(t *testing.T) {
	c, _ := start(t, servetest.Files{"f": strings.Repeat("é", 200_000) + "needle" + strings.Repeat("é", 200_000)})
	got := servetest.Get[grepResult](c, "grep", args{"pat": "ne+dle"}).Matches
	servetest.Equal(t, got, []string{"f:1:…" + strings.Repeat("é", 50) + "needle" + strings.Repeat("é", 97) + "…"})
}

func TestGrepGlobs(t *testing.T) {
	c, _ := start(t, servetest.Files{"a.go": "x", "b.md": "x", "src/c.go": "x", "src/d.ts": "x"})
	for glob, want := range map[string]string{
		"*.go": "a.go src/c.go", "!*.go": "b.md src/d.ts", "*.md, *.ts": "b.md src/d.ts",
		"src/": "src/c.go src/d.ts", "!src": "a.go b.md", "./*.go": "a.go",
	} {
		found := servetest.Get[grepResult](c, "grep", args{"pat": "x", "glob": glob, "files_only": true})
		servetest.Equal(t, strings.Join(found.Matches, " "), want)
	}
	c.Fail("grep", args{"pat": "x", "glob": "[a"}, `"glob" is not a valid glob`)
	c.Fail("glob", args{"pat": strings.Repeat("{a,b}", 30)}, "alternatives")
}

func TestGlobPagesNewestFirst(t *testing.T) {
	tree := servetest.Files{}
	for i := range 400 {
		tree[fmt.Sprintf("src/%d.go", i)] = ""
	}
	c, dir := start(t, tree, "MCP_MAX_OUTPUT=1000")
	var got, want []string
	for i := range 400 {
		want = append(want, filepath.Join(dir, fmt.Sprintf("src/%d.go", i)))
		servetest.Must(t, os.Chtimes(want[i], time.Time{}, time.Unix(int64(1e9-i), 0)))
	}
	for offset, more := 0, true; more; {
		page := servetest.Get[globResult](c, "glob", args{"pat": dir + "/**/*.go", "offset": offset})
		got, offset, more = append(got, page.Files...), page.NextOffset, page.Truncated
	}
	servetest.Equal(t, got, want)
}

func TestGlobsFindBracketsInNames(t *testing.T) {
	c, _ := start(t, servetest.Files{"app/[id]/a.tsx": "x", "app/[[...slug]]/b.jsx": "x", "app/[post-id]/c.ts": "x", "app/x/d.tsx": "x"})
	for pattern, want := range map[string]string{
		"app/[id]/*.tsx": "app/[id]/a.tsx", `app/\[id\]/*`: "app/[id]/a.tsx", "**/[[...slug]]/*.[jt]sx": "app/[[...slug]]/b.jsx",
		"app/[post-id]/*": "app/[post-id]/c.ts", "app/[w-y]/*": "app/x/d.tsx",
	} {
		servetest.Equal(t, servetest.Get[globResult](c, "glob", args{"pat": pattern}).Files, []string{want})
		servetest.Equal(t, servetest.Get[grepResult](c, "grep", args{"pat": "x", "glob": pattern, "files_only": true}).Matches, []string{want})
	}
}

func TestSeveralLinesKeepTheirIndentation(t *testing.T) {
	c, _ := start(t, servetest.Files{"f": "if a {\n\tb() \n\t\tc()\n}\n"})
	for want, a := range map[string]args{
		"f-1-if a {\nf:2:\tb() \nf-3-\t\tc()": {"pat": "b", "context": 1},
		"f:2:\tb() \nf:3:\t\tc()":             {"pat": `b..\s+c`, "multiline": true},
		"f:2:\tb() \nf:3:\t\tc()\nf-4-}":      {"pat": `(?s)b.*c`, "-A": 1},
	} {
		servetest.Equal(t, servetest.Get[grepResult](c, "grep", a).Matches, []string{want})
	}
}
