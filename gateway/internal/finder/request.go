package finder

import (
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
)

const (
	// How far a synonym is trusted, and the guess that a word which no tool knows calls for one that can do anything.
	synonym, unknown = 0.7, 0.8
)

// filler are words that say nothing of a task, besides the commonest.
const filler = "up right now over under via through using use want need please tool something someone thing just"

// readings are the terms that a word may stand for, and what each is worth.
type readings map[string]float64

func (x *Index) interpret(query string) (request []readings) {
	var stemmer words.Stemmer
	stem := func(form string) string { return stemmer.Stem(words.Word{Form: form}) }
	rarity := func(holders float64) float64 { return rank.Rarity(holders, float64(len(x.entries))) }
	for _, word := range words.Query(query) {
		if slices.Contains(strings.Fields(filler), word.Form) {
			continue
		}
		term := stemmer.Stem(word)
		others, commonest := slices.Concat(x.related[term], x.related[stem(shape(word.Form))]), x.holders[term]
		for _, other := range others {
			commonest = max(commonest, x.holders[other])
		}
		r := readings{}
		for _, other := range others {
			// A synonym counts as nearly as common as its commonest fellow: "fetch" says no more than "get" does.
			r[other] = synonym * rarity((x.holders[other]+commonest)/2)
		}
		r[term] = rarity(x.holders[term])
		if commonest == 0 {
			r[stem("anything")] = unknown * rarity(x.holders[stem("anything")])
		}
		request = append(request, r)
	}
	return request
}
