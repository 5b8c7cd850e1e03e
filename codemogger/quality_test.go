package main

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/codemogger/internal/terms"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/system/walk"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkQuality reports NDCG@10 on the questions in testdata, beside plain BM25.
// A hit counts if it is a labelled definition or, for the figures by file, in a labelled file.
func BenchmarkQuality(b *testing.B) {
	corpora := map[string]*corpus{}
	for _, half := range []string{"tuning", "held-out"} {
		b.Run(half, func(sub *testing.B) {
			sums, asked := map[string]float64{}, 0.0
			for line := range strings.Lines(servetest.Read(sub, "testdata", "questions", half+".tsv")) {
				if strings.HasPrefix(line, "#") {
					continue
				}
				columns := strings.Split(line, "\t")
				if corpora[columns[0]] == nil {
					corpora[columns[0]] = newCorpus(b, columns[0])
				}
				c, question, labels := corpora[columns[0]], columns[1], strings.Fields(columns[2])
				for _, label := range labels {
					if !slices.Contains(c.names, label) {
						sub.Errorf("%s has no %s", columns[0], label)
					}
				}
				ours, plain := hits(c.client, c.root, args{"query": question}), c.bm25(question)
				sums["ndcg"] += ndcg(ours, labels)
				sums["bm25-ndcg"] += ndcg(plain, labels)
				sums["file-ndcg"] += ndcg(filesOf(ours), filesOf(labels))
				sums["bm25-file-ndcg"] += ndcg(filesOf(plain), filesOf(labels))
				asked++
			}
			sub.ReportMetric(0, "ns/op")
			for unit, sum := range sums {
				sub.ReportMetric(sum/asked, unit)
			}
		})
	}
}

// BenchmarkModel is BenchmarkQuality with and without the model, which was tuned on neither half.
// It leaves out Go's source, which takes too long to embed.
func BenchmarkModel(b *testing.B) {
	questions := servetest.Read(b, "testdata", "questions", "tuning.tsv") + servetest.Read(b, "testdata", "questions", "held-out.tsv")
	for way, env := range map[string][]string{"words": nil, "model": servetest.WithModel(b)} {
		b.Run(way, func(b *testing.B) {
			clients := map[string]*servetest.Client{}
			var byDefinition, byFile, asked float64
			for line := range strings.Lines(questions) {
				columns := strings.Split(line, "\t")
				if strings.HasPrefix(line, "#") || columns[0] == "go" {
					continue
				}
				root, err := filepath.EvalSymlinks(corpusRoot(b, columns[0]))
				servetest.Must(b, err)
				if clients[root] == nil {
					clients[root] = fullyIndexed(b, root, env)
				}
				found := hits(clients[root], root, args{"query": columns[1]})
				labels := strings.Fields(columns[2])
				byDefinition += ndcg(found, labels)
				byFile += ndcg(filesOf(found), filesOf(labels))
				asked++
			}
			b.ReportMetric(byDefinition/asked, "ndcg")
			b.ReportMetric(byFile/asked, "file-ndcg")
		})
	}
}

// fullyIndexed returns a server that has indexed root and, if it has a model, embedded all of it.
func fullyIndexed(b *testing.B, root string, env []string) *servetest.Client {
	c := servetest.Start(b, server(), append(env, "CODEMOGGER_DB="+b.TempDir())...)
	embedded(c, root)
	return c
}

// BenchmarkFiles reports NDCG@10 by file, with and without the model. BENCH_QUERIES names a table in which a line
// "@owner/name, revision, folder" is followed by lines "query, right files", with tabs. BENCH_REPOS holds the checkouts.
func BenchmarkFiles(b *testing.B) {
	table, err := os.ReadFile(os.Getenv("BENCH_QUERIES"))
	if err != nil {
		b.Skip("BENCH_QUERIES names no table")
	}
	for way, env := range map[string][]string{"words": nil, "model": servetest.WithModel(b)} {
		b.Run(way, func(b *testing.B) {
			var (
				c          *servetest.Client
				root       string
				sum, asked float64
			)
			for line := range strings.Lines(string(table)) {
				cells := strings.Split(strings.TrimSpace(line), "\t")
				if strings.HasPrefix(line, "@") {
					root = filepath.Join(os.Getenv("BENCH_REPOS"), filepath.Base(cells[0]), cells[2])
					c = fullyIndexed(b, root, env)
				} else if len(cells) == 2 {
					sum += ndcg(filesOf(hits(c, root, args{"query": cells[0]})), strings.Fields(cells[1]))
					asked++
				}
			}
			b.ReportMetric(sum/asked, "file-ndcg")
		})
	}
}

func filesOf(names []string) (files []string) {
	for _, name := range names {
		file, _, _ := strings.Cut(name, ":")
		files = append(files, file)
	}
	return files
}

// ndcg credits each label once.
func ndcg(found, labels []string) float64 {
	var gain, ideal float64
	for i, label := range slices.Compact(slices.Sorted(slices.Values(labels))) {
		ideal += 1 / math.Log2(float64(i+2))
		if at := slices.Index(found, label); at >= 0 {
			gain += 1 / math.Log2(float64(at+2))
		}
	}
	return gain / ideal
}

// A corpus is some code, indexed by the server and for plain BM25 with the same chunks and terms.
type corpus struct {
	root    string
	client  *servetest.Client
	names   []string
	lengths []float64
	total   float64
	counts  map[string]map[int]float64 // by term, then chunk
}

func corpusRoot(b *testing.B, name string) string {
	switch name {
	case "go":
		return filepath.Join(servetest.GoEnv(b, "GOROOT"), "src")
	case "undici":
		return servetest.NodeModule(b, "codemogger", name)
	case "rxjs":
		return servetest.NodeModule(b, "codemogger", "rxjs/src")
	}
	root := "/usr/lib/python3/dist-packages/" + name
	if _, err := os.Stat(root); err != nil {
		servetest.Missing(b, "Debian's python3-"+name)
	}
	return root
}

func newCorpus(b *testing.B, name string) *corpus {
	top, err := roots.Anywhere(corpusRoot(b, name))
	servetest.Must(b, err)
	c := &corpus{root: top.Path, client: servetest.Start(b, server(), "CODEMOGGER_DB="+b.TempDir()), counts: map[string]map[int]float64{}}
	c.client.OK("codemogger_index", args{"directory": c.root})
	walker := walk.Walker{Keep: func(e walk.Entry) bool { return !source.IsClutter(e) }}
	entries, err := walker.Entries(b.Context(), top)
	servetest.Must(b, err)
	languages, splitter := chunk.All(), &terms.Splitter{}
	for entry := range entries {
		language := languages.Of(entry.Path)
		content, err := source.ReadFile(entry.Place().Path)
		if language == nil || err != nil || source.Judge(entry.Name(), content, language.Prose) != "" {
			continue
		}
		for _, one := range language.Split(source.Text(content)) {
			c.add(entry.Path+":"+one.Title(), strings.Join(slices.Concat(one.Doc, one.Code), "\n"), splitter)
		}
	}
	return c
}

func (c *corpus) add(name, text string, splitter *terms.Splitter) {
	length := 0.0
	for id := range splitter.Identifiers(text) {
		for _, term := range id.Terms {
			if c.counts[term] == nil {
				c.counts[term] = map[int]float64{}
			}
			c.counts[term][len(c.names)]++
			length++
		}
	}
	c.names, c.lengths, c.total = append(c.names, name), append(c.lengths, length), c.total+length
}

func (c *corpus) bm25(question string) (best []string) {
	const k1, b = 1.2, 0.75
	all, scores, order := float64(len(c.names)), map[int]float64{}, []int{}
	for _, word := range terms.Parse(question).Words {
		having := float64(len(c.counts[word.Stem]))
		for i, count := range c.counts[word.Stem] {
			if scores[i] == 0 {
				order = append(order, i)
			}
			scores[i] += math.Log(1+(all-having+0.5)/(having+0.5)) * count / (count + k1*(1-b+b*c.lengths[i]*all/c.total))
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(scores[j], scores[i]), i-j) })
	for _, i := range order[:min(10, len(order))] {
		best = append(best, c.names[i])
	}
	return best
}
