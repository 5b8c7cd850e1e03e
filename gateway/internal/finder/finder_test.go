package finder

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/schema"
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
			spec := tool.Spec{Name: name, Description: d.Description, Input: schema.Parse(jsontree.From(d.InputSchema))}
			if server != "gateway" {
				entries = append(entries, Entry{tool.Tool{Spec: spec}, server, about, server + " " + d.Name})
			}
		}
	}
	return entries
}

func all(int) bool { return true }

// topFive returns the share of the requests in a file that have a right tool among the first five.
func topFive(t *testing.T, entries []Entry, file string, meaning *Meaning) float64 {
	index := New(entries)
	if meaning != nil {
		<-meaning.Fill(index.items)
	}
	requests := strings.Split(strings.TrimSpace(servetest.Read(t, "testdata", file+".txt")), "\n")[1:]
	found, first := 0, 0
	for _, line := range requests {
		request, right, _ := strings.Cut(line, "\t")
		best, _ := index.Rank(t.Context(), meaning, request, 5, all)
		var names []string
		for _, i := range best {
			names = append(names, entries[i].Tool.Name)
		}
		at := slices.IndexFunc(names, func(name string) bool { return slices.Contains(strings.Fields(right), name) })
		if at == 0 {
			first++
		}
		if at >= 0 {
			found++
		} else if strings.HasSuffix(file, "tuning") {
			t.Logf("%q found %v", request, names)
		}
	}
	t.Logf("%s, model %t: of %d requests, %d are right in the top five and %d first", file, meaning != nil, len(requests), found, first)
	return float64(found) / float64(len(requests))
}

func TestTheRightToolIsInTheTopFive(t *testing.T) {
	entries := catalogue(t)
	for _, half := range []string{"tuning", "held-out"} {
		if topFive(t, entries, half, nil) < 0.95 {
			t.Error("that is under 95%")
		}
	}
}

func TestTheModelDoesLittleHarmWhereThereAreKeywords(t *testing.T) {
	const noise = 0.025 // four requests
	byWords := topFive(t, catalogue(t), "held-out", nil)
	withModel := topFive(t, catalogue(t), "held-out", meaningOf(t))
	if withModel < byWords-noise {
		t.Errorf("the model finds %.2f, and words alone %.2f", withModel, byWords)
	}
}

// Without their keywords, this project's tools are a second sample of what any other server offers.
func TestTheModelHelpsWhereThereAreNoKeywords(t *testing.T) {
	entries := catalogue(t)
	for i := range entries {
		entries[i].Origin = ""
	}
	byWords := topFive(t, entries, "held-out", nil)
	withModel := topFive(t, entries, "held-out", meaningOf(t))
	if withModel <= byWords {
		t.Errorf("the model finds %.2f, and words alone %.2f", withModel, byWords)
	}
}

func TestCatalogueOfKeywords(t *testing.T) {
	files, err := filepath.Glob("../../../*/keywords.txt")
	servetest.Must(t, err)
	var hints strings.Builder
	hints.WriteString("# Generated from each server's keywords.txt by make generate. \"anything\" stands for a word that no tool knows.\n")
	for _, file := range files {
		for line := range strings.Lines(servetest.Read(t, file)) {
			if !strings.HasPrefix(line, "#") {
				hints.WriteString(filepath.Base(filepath.Dir(file)) + strings.TrimPrefix(" "+line, " *"))
			}
		}
	}
	servetest.Golden(t, "hints.txt", hints.String())
}

func TestEveryToolIsFoundFirstByItsName(t *testing.T) {
	entries := catalogue(t)
	index := New(entries)
	for i, entry := range entries {
		best, _ := index.Rank(t.Context(), nil, entry.Tool.Name, 1, all)
		servetest.Equal(t, best, []int{i})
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
		ranked, _ := index.Rank(t.Context(), nil, query, 5, all)
		if len(ranked) > 5 ||
			len(slices.Compact(slices.Sorted(slices.Values(ranked)))) != len(ranked) {
			t.Errorf("%q gave %v", query, ranked)
		}
	})
}
