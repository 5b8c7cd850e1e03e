// Package rank orders short descriptions, such as those of entities, by how well they fit a query.
package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/fold"
	"github.com/mcps/mcps/internal/near"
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

// Search returns the items that have every word of the query, best first. If
// there are none, it returns those with the most words, and whole is false.
func Search[T any](query string, items []T, fields func(T) []Field) (found []T, whole bool) {
	ix := index{words: map[string][]place{}, pairs: map[string][]place{}, sizes: make([]int, len(items))}
	for i, item := range items {
		ix.add(i, fields(item))
	}
	order, whole := ix.rank(queryWords(query, isFiller))
	if !whole {
		// The query may be a person's whole request. Its other words name the thing.
		subject := slices.DeleteFunc(strings.Fields(query), func(word string) bool { return strings.ContainsAny(word, "%°") })
		if others, all := ix.rank(queryWords(strings.Join(subject, " "), isRequestWord)); len(others) > 0 {
			order, whole = others, all
		}
	}
	for _, i := range order {
		found = append(found, items[i])
	}
	return found, whole
}

func (ix index) rank(terms []string) (order []int, whole bool) {
	items := len(ix.sizes)
	scores, matched, most := make([]float64, items), make([]int, items), 1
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
	return order, most == len(terms)
}

func (ix index) add(item int, fields []Field) {
	for n, field := range fields {
		words, at := split(field.Text), place{item, field.Weight}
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

func split(text string) []string {
	return strings.Fields(fold.Text(strings.ReplaceAll(text, ".", " ")))
}

func queryWords(query string, ignore func(string) bool) []string {
	words := split(query)
	if telling := slices.DeleteFunc(slices.Clone(words), ignore); len(telling) > 0 {
		words = telling
	}
	words = words[:min(len(words), MaxWords)]
	slices.Sort(words)
	return slices.Compact(words)
}

func isFiller(word string) bool {
	return slices.Contains([]string{"the", "my", "our", "in", "of", "is", "are", "what", "how"}, word)
}

func isRequestWord(word string) bool {
	const words = " a all at did dim does for get it last me night now off on please s set show to today turn was whats yesterday "
	return isFiller(word) || strings.Contains(words, " "+word+" ")
}

func isNumber(word string) bool { return strings.TrimFunc(word, unicode.IsDigit) == "" }

func singular(word string) string {
	switch {
	case len(word) < 4, strings.HasSuffix(word, "ss"):
		return word
	case strings.HasSuffix(word, "ies"):
		return strings.TrimSuffix(word, "ies") + "y"
	case strings.HasSuffix(word, "ches"):
		return strings.TrimSuffix(word, "es")
	}
	return strings.TrimSuffix(word, "s")
}

// synonymOf gives Home Assistant's word for what people call otherwise.
func synonymOf(word string) string {
	switch word {
	case "lamp", "bulb":
		return "light"
	case "cold", "warm", "hot":
		return "temperature"
	case "thermostat", "heating":
		return "climate"
	case "blind", "curtain", "shutter":
		return "cover"
	case "outside":
		return "outdoor"
	case "outdoor":
		return "outside"
	case "dim":
		return "brightness"
	}
	return ""
}
