// Package rank orders short descriptions, such as those of entities, by how well they fit a query.
package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/near"
)

// MaxWords is how many words of a query count.
const MaxWords = 16

// How much each kind of likeness between two words is worth.
const (
	same    = 1.0
	prefix  = 0.7
	synonym = 0.6
	typo    = 0.5
	inside  = 0.4
)

// A Field is one text of an item. The first field is the item's name.
type Field struct {
	Text   string
	Weight float64
}

type place struct {
	item   int
	weight float64
}

// An index says where each word stands.
type index struct {
	words map[string][]place
	pairs map[string][]place // neighbours run together, for "livingroom"
	sizes []int              // the words in each item's name
}

// A Fit says how the items found answer a query.
type Fit int

// The kinds of fit.
const (
	Whole    Fit = iota // they have every word
	Partial             // none has every word, and these have the most
	Outdoors            // the query asks about the weather and names no place
)

// Search returns the items that fit the query, best first.
func Search[T any](query string, items []T, fields func(T) []Field) (found []T, fit Fit) {
	ix := index{words: map[string][]place{}, pairs: map[string][]place{}, sizes: make([]int, len(items))}
	for i, item := range items {
		ix.add(i, fields(item))
	}
	order, fit := ix.rank(queryWords(query, isFiller))
	if fit == Partial {
		// The query may be a person's whole request. Its other words name the thing.
		subject := slices.DeleteFunc(strings.Fields(query), func(word string) bool { return strings.ContainsAny(word, "%°") })
		terms := queryWords(strings.Join(subject, " "), isRequestWord)
		if others, their := ix.rank(terms); len(others) > 0 {
			order, fit = others, their
		}
		if outside := ix.outdoors(order); len(outside) > 0 && asksAboutWeather(query, terms) {
			order, fit = outside, Outdoors
		}
	}
	for _, i := range order {
		found = append(found, items[i])
	}
	return found, fit
}

func (ix index) rank(terms []string) (order []int, fit Fit) {
	items := len(ix.sizes)
	scores := make([]float64, items)
	matched := make([]int, items)
	most := 1
	for _, term := range terms {
		hits := ix.find(term)
		rarity := math.Log(2 + float64(items)/float64(len(hits)+1))
		for i, score := range hits {
			scores[i] += score * rarity
			matched[i]++
			most = max(most, matched[i])
		}
	}
	for i := range items {
		if matched[i] == most {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(ix.sizes[a], ix.sizes[b]))
	})
	if most != len(terms) {
		return order, Partial
	}
	return order, Whole
}

// outdoors returns those of the items that are described as being outside.
func (ix index) outdoors(items []int) []int {
	outside := map[int]bool{}
	for _, word := range []string{"outdoor", "outdoors", "outside", "exterior", "garden", "weather"} {
		for _, p := range ix.words[word] {
			outside[p.item] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(i int) bool { return !outside[i] })
}

func (ix index) add(item int, fields []Field) {
	for n, field := range fields {
		words := split(field.Text)
		at := place{item, field.Weight}
		if n == 0 {
			ix.sizes[item] = len(words)
		}
		for i, word := range words {
			ix.words[word] = append(ix.words[word], at)
			if i > 0 {
				pair := words[i-1] + word
				ix.pairs[pair] = append(ix.pairs[pair], at)
			}
		}
	}
}

// find scores the items that have something like term.
func (ix index) find(term string) map[int]float64 {
	hits := map[int]float64{}
	credit := func(places []place, likeness float64) {
		for _, p := range places {
			hits[p.item] = max(hits[p.item], likeness*p.weight)
		}
	}
	// A word that the home uses is no typo: "light" must not find "night".
	mistyped := len(ix.words[singular(term)])+len(ix.words[term]) == 0
	for word, places := range ix.words {
		if likeness := compare(term, word, mistyped); likeness > 0 {
			credit(places, likeness)
		}
	}
	if !isNumber(term) {
		credit(ix.pairs[term], prefix)
	}
	credit(ix.words[synonymOf(singular(term))], synonym)
	return hits
}

func compare(term, word string, mistyped bool) float64 {
	length := utf8.RuneCountInString(term)
	switch {
	case singular(term) == singular(word):
		return same
	case isNumber(term), len(term) < 3: // in bytes, since one Chinese character is a word
		return 0
	case strings.HasPrefix(word, term):
		return prefix
	case strings.Contains(word, singular(term)):
		return inside
	case mistyped && length >= 4:
		allowed := min(length/4, 2)
		if gap := utf8.RuneCountInString(word) - length; max(gap, -gap) <= allowed+1 &&
			min(near.Distance(term, word), near.Distance(singular(term), singular(word))) <= allowed {
			return typo
		}
	}
	return 0
}
