package finder

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// catalogue returns the tools of every other server, as the gateway would name them.
func catalogue(t testing.TB) (entries []Entry) {
	t.Helper()
	snapshots, err := filepath.Glob("../../../*/testdata/tools.json")
	servetest.Must(t, err)
	for _, snapshot := range snapshots {
		folder := filepath.Dir(filepath.Dir(snapshot))
		server := filepath.Base(folder)
		_, about, _ := strings.Cut(servetest.Read(t, folder, "README.md"), "<!-- summary -->\n")
		about, _, _ = strings.Cut(about, "\n")
		for _, d := range servetest.Decode[[]struct {
			Name, Description string
			InputSchema       json.RawMessage
		}](t, servetest.Read(t, snapshot)) {
			name := strings.ReplaceAll(server, "-", "_") + "_" + d.Name
			spec := tool.Spec{Name: name, Description: d.Description, Input: proxy.ParseSchema(jsontree.From(d.InputSchema))}
			if server != "gateway" {
				entries = append(entries, Entry{tool.Tool{Spec: spec}, server, about, server + " " + d.Name})
			}
		}
	}
	return entries
}

func all(int) bool { return true }

func TestTheRightToolIsInTheTopFive(t *testing.T) {
	entries := catalogue(t)
	index := New(entries)
	for _, half := range []string{"tuning", "held-out"} {
		t.Run(half, func(t *testing.T) {
			requests := strings.Split(strings.TrimSpace(servetest.Read(t, "testdata", half+".txt")), "\n")[1:]
			found, first := 0, 0
			for _, line := range requests {
				request, right, _ := strings.Cut(line, "\t")
				var names []string
				for _, i := range index.Rank(request, 5, all) {
					names = append(names, entries[i].Tool.Name)
				}
				at := slices.IndexFunc(names, func(name string) bool { return slices.Contains(strings.Fields(right), name) })
				if at == 0 {
					first++
				}
				if at >= 0 {
					found++
				} else if half == "tuning" {
					t.Logf("%q found %v", request, names)
				}
			}
			t.Logf("of %d requests, %d have a right tool in the top five and %d first", len(requests), found, first)
			if found*100 < len(requests)*95 {
				t.Error("that is under 95%")
			}
		})
	}
}

func TestEveryToolIsFoundFirstByItsName(t *testing.T) {
	entries := catalogue(t)
	index := New(entries)
	for i, entry := range entries {
		servetest.Equal(t, index.Rank(entry.Tool.Name, 1, all), []int{i})
	}
}

func TestEveryHintIsForSomething(t *testing.T) {
	entries := catalogue(t)
	for origin := range readHints() {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Origin == origin || e.Server == origin }) {
			t.Errorf("there is no %s", origin)
		}
	}
}

func FuzzRank(f *testing.F) {
	index := New(catalogue(f))
	f.Add("read a.png at https://a.example @me")
	f.Fuzz(func(t *testing.T, query string) {
		if ranked := index.Rank(
			query,
			5,
			all,
		); len(ranked) > 5 ||
			len(slices.Compact(slices.Sorted(slices.Values(ranked)))) != len(ranked) {
			t.Errorf("%q gave %v", query, ranked)
		}
	})
}
