// Package finder ranks tools by how well they fit a request in plain words. It
// needs no model: it is BM25 over a tool's name, description, server and
// arguments, with a thesaurus and hints for the words that people use instead.
package finder

import (
	"math"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/words"
)

const (
	maxQuery = 1000 // characters that are read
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
	related   map[string][]string
}

// New indexes the entries.
func New(entries []Entry) *Index {
	var stemmer words.Stemmer
	x, hints := &Index{entries: entries, holders: map[string]float64{}, related: thesaurus(&stemmer)}, readHints()
	for _, entry := range entries {
		document := weigh(entry, hints, &stemmer)
		for term, weight := range document {
			x.holders[term] += min(weight, 1)
		}
		x.documents = append(x.documents, document)
	}
	return x
}

// Rank returns the positions of the best entries that keep accepts, best first.
func (x *Index) Rank(query string, limit int, keep func(position int) bool) []int {
	request, scores := x.interpret(tool.Head(query, maxQuery)), make([]float64, len(x.entries))
	for i, entry := range x.entries {
		switch {
		case !keep(i):
		case strings.EqualFold(entry.Tool.Name, strings.TrimSpace(query)):
			scores[i] = math.MaxFloat64
		default:
			scores[i] = score(request, x.documents[i])
		}
	}
	return x.spread(scores, limit)
}

// score gives each word of the request to its best term, and pays for no term twice.
func score(request []readings, document map[string]float64) (total float64) {
	paid := map[string]float64{}
	for _, word := range request {
		best, chosen := 0.0, ""
		for term, worth := range word {
			if gain := worth*document[term]/(document[term]+saturation) - paid[term]; gain > best || gain == best && term < chosen {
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
