// Package finder ranks tools by how well they fit a request in plain words. It
// needs no model: it is BM25 over a tool's name, description, server and
// arguments, with a thesaurus for the words that people use instead.
package finder

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/tool"
	"github.com/mcps/mcps/internal/words"
)

const (
	maxQuery = 1000 // characters that are read
	// How much a word counts in each place, and how much its synonym does.
	inName, inDescription, inServer, inArguments = 3.0, 1.5, 1.0, 0.4
	synonym                                      = 0.7
	saturation                                   = 1.5
)

// An Entry is a tool and what its server is called and says about itself.
type Entry struct {
	Tool          tool.Tool
	Server, About string
}

// Rank returns the indexes of the best entries, best first.
func Rank(entries []Entry, query string, limit int) []int {
	var stemmer words.Stemmer
	documents, holders := make([]map[string]float64, len(entries)), map[string]float64{}
	for i, entry := range entries {
		documents[i] = weigh(entry, &stemmer)
		for term, weight := range documents[i] {
			holders[term] += min(weight, 1)
		}
	}
	scores := make([]float64, len(entries))
	for _, readings := range interpret(tool.Head(query, maxQuery), &stemmer) {
		for i, document := range documents {
			best := 0.0
			for term, trust := range readings {
				rarity := math.Log(1 + float64(len(entries))/(holders[term]+1))
				best = max(best, trust*rarity*document[term]/(document[term]+saturation))
			}
			scores[i] += best
		}
	}
	var ranked []int
	for i, entry := range entries {
		if strings.EqualFold(entry.Tool.Name, strings.TrimSpace(query)) {
			scores[i] = math.Inf(1)
		}
		if scores[i] > 0 {
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return ranked[:min(limit, len(ranked))]
}

// weigh counts a term once per place, so that a wordy description gains nothing by repeating it.
func weigh(e Entry, stemmer *words.Stemmer) map[string]float64 {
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
	add(strings.TrimPrefix(e.Tool.Name, strings.ReplaceAll(e.Server, "-", "_")+"_"), inName)
	add(e.Tool.Description, inDescription)
	add(e.Server, inServer)
	add(e.About, inServer)
	add(arguments.String(), inArguments)
	return weights
}

// interpret returns, for each word of a request, the terms that it may stand for and how far to trust each.
func interpret(query string, stemmer *words.Stemmer) []map[string]float64 {
	related := thesaurus(stemmer)
	var all []map[string]float64
	for _, word := range words.Query(query) {
		term, readings := stemmer.Stem(word), map[string]float64{}
		for _, other := range slices.Concat(related[term], related[stemmer.Stem(words.Word{Form: shape(word.Form)})]) {
			readings[other] = synonym
		}
		readings[term] = 1
		all = append(all, readings)
	}
	return all
}
