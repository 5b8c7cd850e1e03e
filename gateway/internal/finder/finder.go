// Package finder ranks tools by how well they fit a request in plain words: by BM25 over a tool's name,
// description, server and arguments, with a thesaurus for the words that people use instead, and by meaning if there is a model.
package finder

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxQuery is the characters of a request that are read.
const maxQuery = 1000

// meaningWeight is what the nearest tool gets, where the best by its words gets 1.
// It was tuned on testdata/others-tuning.txt, and on testdata/tuning.txt without the keywords.
const meaningWeight = 0.7

// These, and those of a request, were tuned on testdata/tuning.txt. go test -v prints the figures.
const (
	// How much a word counts in each place.
	inName, inDescription, inServer, inArguments = 3.0, 1.5, 1.0, 0.4
	saturation                                   = 1.5
	// What is left of a score once a tool of the same server, or of the same name, has been picked.
	sibling, twin = 0.92, 0.8
)

// An Entry is a tool and what its server is called and says about itself.
type Entry struct {
	Tool          tool.Tool
	Server, About string
	// Origin is "server tool" for one of this project's, whatever it is called here.
	Origin string
}

// An Index is safe for concurrent use.
type Index struct {
	entries   []Entry
	documents []map[string]float64 // the weight of each term
	holders   map[string]float64   // how many documents have it
	items     []embed.Item[text]
	related   map[string][]string
}

// New indexes the entries.
func New(entries []Entry) *Index {
	var stemmer words.Stemmer
	x, hints := &Index{entries: entries, holders: map[string]float64{}, related: thesaurus(&stemmer)}, readHints()
	for i, entry := range entries {
		x.items = append(x.items, itemOf(i, entry, hints[entry.Origin]))
		document := weigh(entry, hints, &stemmer)
		for term, weight := range document {
			x.holders[term] += min(weight, 1)
		}
		x.documents = append(x.documents, document)
	}
	return x
}

// Rank returns the positions of the best entries that keep accepts, best first. meaning may be nil.
// The note says what kept the search from going by meaning, if anything.
func (x *Index) Rank(ctx context.Context, meaning *Meaning, query string, limit int, keep func(int) bool) (best []int, note string) {
	query = clip.Head(query, maxQuery)
	request := x.interpret(query)
	byWords := rank.Evidence[int]{Weight: 1}
	var kept []embed.Item[text]
	for i := range x.entries {
		if keep(i) {
			kept = append(kept, x.items[i])
			byWords.Matches = append(byWords.Matches, rank.Match[int]{Key: i, Score: score(request, x.documents[i])})
		}
	}
	nearest, note := meaning.nearest(ctx, query, kept)
	scores := make([]float64, len(x.entries))
	for _, match := range rank.Fuse(byWords, rank.Evidence[int]{Matches: nearest, Weight: meaningWeight}) {
		scores[match.Key] = match.Score
		if strings.EqualFold(x.entries[match.Key].Tool.Name, strings.TrimSpace(query)) {
			scores[match.Key] = math.MaxFloat64
		}
	}
	return x.spread(scores, limit), note
}

// score gives each word of the request to its best term, and pays for no term twice.
func score(request []readings, document map[string]float64) (total float64) {
	bm25 := rank.BM25{Saturation: saturation}
	paid := map[string]float64{}
	for _, word := range request {
		best, chosen := 0.0, ""
		for term, worth := range word {
			if gain := worth*bm25.Earned(document[term]) - paid[term]; gain > best || gain == best && term < chosen {
				best, chosen = gain, term
			}
		}
		paid[chosen] += best
		total += best
	}
	return total
}

// spread picks the best, each at some cost to its like, so that one wrong guess does not fill the list.
func (x *Index) spread(scores []float64, limit int) (ranked []int) {
	ownName := func(e Entry) string { return strings.TrimPrefix(e.Tool.Name, e.Server) }
	for len(ranked) < min(limit, len(scores)) && slices.Max(scores) > 0 {
		best := slices.Index(scores, slices.Max(scores))
		ranked, scores[best] = append(ranked, best), 0
		for i, entry := range x.entries {
			if entry.Server == x.entries[best].Server {
				scores[i] *= sibling
			} else if ownName(entry) == ownName(x.entries[best]) {
				scores[i] *= twin
			}
		}
	}
	return ranked
}

// weigh counts a term once per place, so that a wordy description gains nothing by repeating it.
func weigh(e Entry, hints map[string]string, stemmer *words.Stemmer) map[string]float64 {
	var arguments strings.Builder
	for _, p := range e.Tool.Input.Properties {
		arguments.WriteString(p.Name + " " + p.Help + " " + strings.Join(p.Enum, " ") + " ")
	}
	weights := map[string]float64{}
	add := func(text string, weight float64) {
		seen := map[string]bool{}
		for _, word := range words.Split(text) {
			if term := stemmer.Stem(word); !seen[term] {
				weights[term], seen[term] = weights[term]+weight, true
			}
		}
	}
	add(strings.ReplaceAll(e.Tool.Name, strings.ReplaceAll(e.Server, "-", "_")+"_", ""), inName)
	own, _, _ := strings.Cut(e.Origin, " ")
	add(e.Tool.Description, inDescription)
	add(hints[e.Origin], inDescription)
	add(e.Server, inServer)
	add(e.About+" "+hints[own], inServer)
	add(arguments.String(), inArguments)
	return weights
}
