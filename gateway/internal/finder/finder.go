// Package finder ranks tools by how well they fit a request in plain words. It
// needs no model: it is BM25 over a tool's name, description, server and
// arguments, with a thesaurus for the words that people use instead.
package finder

import (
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
	sibling                                      = 0.92
	saturation                                   = 1.5
)

// filler are words that say nothing of a task, besides the commonest.
const filler = "over under via through using use want need please tool something someone thing just"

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
	request, scores := interpret(tool.Head(query, maxQuery), &stemmer), make([]float64, len(entries))
	for _, readings := range request {
		appraise(readings, holders, len(entries))
	}
	for i, document := range documents {
		// Each word of the request goes to its best term, and no term is paid for twice.
		paid := map[string]float64{}
		for _, readings := range request {
			best, chosen := 0.0, ""
			for term, worth := range readings {
				if gain := worth*document[term]/(document[term]+saturation) - paid[term]; gain > best || gain == best && term < chosen {
					best, chosen = gain, term
				}
			}
			paid[chosen] += best
			scores[i] += best
		}
		if strings.EqualFold(entries[i].Tool.Name, strings.TrimSpace(query)) {
			scores[i] = math.MaxFloat64
		}
	}
	return spread(entries, scores, limit)
}

// appraise multiplies the trust in each reading by its rarity. A synonym counts as
// nearly as common as its commonest fellow: "fetch" says no more than "get" does.
func appraise(readings, holders map[string]float64, total int) {
	commonest := 0.0
	for term := range readings {
		commonest = max(commonest, holders[term])
	}
	for term, trust := range readings {
		count := holders[term]
		if trust < 1 {
			count = (count + commonest) / 2
		}
		readings[term] = trust * math.Log(1+float64(total)/(count+1))
	}
}

// spread picks the best, each at some cost to the rest of its server, so that one wrong guess at the server does not fill the list.
func spread(entries []Entry, scores []float64, limit int) (ranked []int) {
	for len(ranked) < min(limit, len(scores)) && slices.Max(scores) > 0 {
		best := slices.Index(scores, slices.Max(scores))
		ranked, scores[best] = append(ranked, best), 0
		for i, entry := range entries {
			if entry.Server == entries[best].Server {
				scores[i] *= sibling
			}
		}
	}
	return ranked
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
	add(strings.ReplaceAll(e.Tool.Name, strings.ReplaceAll(e.Server, "-", "_")+"_", ""), inName)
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
		if slices.Contains(strings.Fields(filler), word.Form) {
			continue
		}
		term, readings := stemmer.Stem(word), map[string]float64{}
		for _, other := range slices.Concat(related[term], related[stemmer.Stem(words.Word{Form: shape(word.Form)})]) {
			readings[other] = synonym
		}
		readings[term] = 1
		all = append(all, readings)
	}
	return all
}
