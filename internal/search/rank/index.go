package rank

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/mcps/mcps/internal/search/words"
)

// A Field is one text of an item, such as its name. All items give their fields in the same order.
type Field struct {
	Text string
	// Weight is how many mentions one in this field counts for.
	Weight float64
	// Once counts a word once however often it stands here.
	Once bool
}

// A Term is one word of a query: the stems that may stand for it, each with a weight of up to 1.
// Synonyms, longer words and near spellings are further stems of the same Term.
type Term map[string]float64

// An Index ranks items in memory. It keeps every word, however common. Once its items
// have been added, it is safe for concurrent use.
type Index struct {
	bm25     BM25
	stemmer  words.Stemmer
	postings map[string][]posting
	items    int
	lengths  []float64 // of each field, in words, over all items
}

type posting struct {
	item          int
	field, length int32
	mentions      float64
}

// NewIndex returns an empty index.
func NewIndex(bm25 BM25) *Index { return &Index{bm25: bm25, postings: map[string][]posting{}} }

// Add indexes the next item. Items are numbered from 0.
func (x *Index) Add(fields ...Field) {
	for i, field := range fields {
		if i == len(x.lengths) {
			x.lengths = append(x.lengths, 0)
		}
		if field.Weight <= 0 {
			continue
		}
		all := words.Split(field.Text)
		x.lengths[i] += float64(len(all))
		for _, w := range all {
			stem := x.stemmer.Stem(w)
			list := x.postings[stem]
			if last := len(list) - 1; last < 0 || list[last].item != x.items || list[last].field != int32(i) {
				x.postings[stem] = append(list, posting{x.items, int32(i), int32(len(all)), field.Weight})
			} else if !field.Once {
				list[last].mentions += field.Weight
			}
		}
	}
	x.items++
}

// Has reports whether any item has a stem.
func (x *Index) Has(stem string) bool { return len(x.postings[stem]) > 0 }

// Stems yields every stem in no order, for a caller that looks for longer words or near spellings.
func (x *Index) Stems() iter.Seq[string] { return maps.Keys(x.postings) }

// A Hit is an item, by its number, that has some of a query's terms.
type Hit struct {
	Match[int]
	// Terms is how many of them it has.
	Terms int
}

// Search returns the items that have any of the terms, best first. The earlier item wins a tie.
func (x *Index) Search(terms []Term) []Hit {
	hits := make([]Hit, x.items)
	for _, term := range terms {
		mentions := x.mentions(term)
		rarity := Rarity(float64(len(mentions)), float64(x.items))
		for item, weighted := range mentions {
			hits[item].Key = item
			hits[item].Score += rarity * x.bm25.Earned(weighted)
			hits[item].Terms++
		}
	}
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return h.Terms == 0 })
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}

// mentions returns, for each item that has a term, the weighted mentions of all its stems.
func (x *Index) mentions(term Term) map[int]float64 {
	mentions := map[int]float64{}
	// Sums are made in one order, so that equal items get equal scores.
	for _, stem := range slices.Sorted(maps.Keys(term)) {
		if term[stem] <= 0 {
			continue
		}
		for _, p := range x.postings[stem] {
			meanLength := x.lengths[p.field] / float64(x.items)
			mentions[p.item] += term[stem] * p.mentions * x.bm25.Mention(float64(p.length), meanLength)
		}
	}
	return mentions
}
