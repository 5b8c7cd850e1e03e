package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/storetest"
)

// prose makes words whose frequencies follow Zipf's law, as those of real text do.
type prose struct{ *rand.Zipf }

func newProse() prose { return prose{rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 50, 30_000)} }

func (p prose) words(n int) string {
	all := make([]string, n)
	for i := range all {
		for rank := p.Uint64() + 70; rank > 0; rank /= 70 {
			all[i] += string([]byte{"bdfgklmnprstvz"[rank%14], "aeiou"[rank/14%5]})
		}
	}
	return strings.Join(all, " ")
}

// BenchmarkPeer gives this server and server-memory the same notes and the same calls.
func BenchmarkPeer(b *testing.B) {
	script, program := servetest.NodeModule(b, "memory", "@modelcontextprotocol/server-memory/dist/index.js"), servetest.Build(b, "memory")
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			text := newProse()
			entity := func(name, content string) args {
				return args{"name": name, "entityType": "note", "observations": []string{content}}
			}
			var lines bytes.Buffer
			for i := range size {
				e := entity(fmt.Sprint(text.words(2), " ", i), text.words(25))
				e["type"] = "entity"
				servetest.Must(b, json.NewEncoder(&lines).Encode(e))
			}
			graph, folder := filepath.Join(b.TempDir(), "memory.jsonl"), newFolder(b)
			servetest.Must(b, os.WriteFile(graph, lines.Bytes(), 0o600))
			imported := storetest.Time(1, func(int) {
				if out, status := servetest.Run(b, server(), []string{at(folder)}, "import", graph); status != 0 {
					b.Fatal(out)
				}
			})
			node := exec.Command(servetest.Program(b, "node"), script)
			node.Env = servetest.Environ(b, "MEMORY_FILE_PATH="+graph)
			ours, peer := storetest.Spawn(b, program, at(folder)), servetest.Spawn(b, node)
			first := storetest.Time(1, func(int) { found(ours, text.words(3)) })
			firstAdd := storetest.Time(1, func(int) { add(ours, text.words(2), text.words(25)) })
			peer.OK("search_nodes", args{"query": text.words(3)})

			compare := func(name string, us, them func(int)) {
				mine, theirs := storetest.Time(300, us), storetest.Time(30, them)
				b.ReportMetric(mine, "ms/"+name)
				b.ReportMetric(theirs, "peer-ms/"+name)
				b.ReportMetric(theirs/mine, "speedup/"+name)
			}
			for b.Loop() {
				compare("add", func(int) { ours.OK("add_memory", args{"name": text.words(2), "content": text.words(25)}) },
					func(int) { peer.OK("create_entities", args{"entities": []args{entity(text.words(4), text.words(25))}}) })
				// The peer looks for the query as one string, so for three words it mostly has no results to send.
				for _, n := range []int{1, 3} {
					compare(fmt.Sprint("search", n), func(int) { ours.OK("search_memory", args{"query": text.words(n)}) },
						func(int) { peer.OK("search_nodes", args{"query": text.words(n)}) })
				}
				b.ReportMetric(storetest.Time(100, func(int) {
					add(ours, text.words(2), text.words(25))
					found(ours, text.words(3))
				}), "ms/add-then-search")
				both := []*servetest.Client{storetest.Spawn(b, program, at(folder)), ours}
				both[0].OK("list_memory", args{"limit": 1})
				b.ReportMetric(storetest.Time(40, func(i int) { found(both[i%2], text.words(3)) }), "ms/search-in-turns")
			}
			b.ReportMetric(imported, "ms/import")
			b.ReportMetric(first, "ms/first-search")
			b.ReportMetric(firstAdd, "ms/first-add")
			b.ReportMetric(ours.PeakMiB(), "MiB")
			b.ReportMetric(peer.PeakMiB(), "peer-MiB")
		})
	}
}

// BenchmarkPostgres shows the cost of each call at two sizes.
func BenchmarkPostgres(b *testing.B) {
	cluster, program := pgtest.Start(b), servetest.Build(b, "memory")
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			text := newProse()
			var lines bytes.Buffer
			for i := range size {
				servetest.Must(b, json.NewEncoder(&lines).Encode(args{"name": fmt.Sprint(text.words(2), " ", i), "content": text.words(25)}))
			}
			notes := filepath.Join(servetest.Folder(b, servetest.Files{"notes": lines.String()}), "notes")
			env := []string{"MEMORY_DATABASE_URL=" + cluster.URL(b), at(newFolder(b))}
			if out, status := servetest.Run(b, server(), env, "import", notes); status != 0 {
				b.Fatal(out)
			}
			c := storetest.Spawn(b, program, env...)
			save := func(int) { add(c, text.words(2), text.words(25)) }
			search := func(int) { found(c, text.words(3)) }
			firstSearch, firstAdd := storetest.Time(1, search), storetest.Time(1, save)
			for b.Loop() {
				b.ReportMetric(storetest.Time(300, func(int) { found(c, text.words(1)) }), "ms/search1")
				b.ReportMetric(storetest.Time(300, search), "ms/search3")
				b.ReportMetric(storetest.Time(100, func(i int) { save(i); search(i) }), "ms/add-then-search")
				b.ReportMetric(storetest.Time(300, save), "ms/add")
			}
			b.ReportMetric(firstSearch, "ms/first-search")
			b.ReportMetric(firstAdd, "ms/first-add")
			b.ReportMetric(c.PeakMiB(), "MiB")
		})
	}
}
