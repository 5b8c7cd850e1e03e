// Package match finds the things in a home that a request means. It adds to the shared ranking what short names
// need: how much of a name the request says, and whether several things fit it equally.
//
// A request may be a whole sentence in any language, so no word is discarded. One that nothing has just earns nothing.
package match

import (
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
)

// An Item describes one thing.
type Item struct {
	Names   []string // its name and aliases
	Places  []string // the names and aliases of its area, floor and labels
	Kind    string   // such as light; a name that repeats it may be said without it
	Class   string   // such as power, which tells "Kettle power" from "Kettle"
	Details string
	// Indirect marks a thing, such as an automation, whose name tells what it does to other things.
	Indirect bool
	ID       string // it counts least, since an id keeps a name that has since been changed
	State    string // it orders only things that a request does not tell apart
}

// A Result is what fits a request, best first.
type Result[T any] struct {
	Found []T
	// Equal is how many of the first fit equally. It is 1 for a clear winner.
	Equal int
	// Partial says that none has all the words.
	Partial bool
	// Cut says that the request had more than MaxWords.
	Cut bool
}

// With so low a saturation, a word earns nearly all that it can by one mention of weight 1.
// A name that repeats its area or its kind then gains little by it.
const (
	saturation    = 0.1
	detailsWeight = 0.1
	idWeight      = 0.03
)

// The weights of the evidence, beside 1 for the words. They were chosen on the tuning half of testdata/requests.
const (
	coverageWeight = 0.6
	fullNameWeight = 0.5
	orderWeight    = 0.1
	// indirectWeight is what is left of an indirect item's evidence when the request is not about it.
	indirectWeight = 0.25
	// leastShare of the best score keeps an item in the result.
	leastShare = 0.5
)

// Search ranks things for one request.
func Search[T any](request string, all []T, describe func(T) Item) Result[T] {
	items := make([]Item, len(all))
	for i, thing := range all {
		items[i] = describe(thing)
	}
	return Pick(NewIndex(items).Search(request, nil), all)
}

// Pick turns the numbers of items into the things that they describe.
func Pick[T any](numbers Result[int], all []T) Result[T] {
	result := Result[T]{Equal: numbers.Equal, Partial: numbers.Partial, Cut: numbers.Cut}
	for _, i := range numbers.Found {
		result.Found = append(result.Found, all[i])
	}
	return result
}

// An Index holds items for many requests. It is for one goroutine at a time.
type Index struct {
	// Items may have their State changed between requests, and nothing else.
	Items []Item
	ranks *rank.Index
	known []string            // every stem, in order
	stems map[string][]string // of the texts that have been read
}

// NewIndex indexes items.
func NewIndex(items []Item) *Index {
	index := rank.NewIndex(rank.BM25{Saturation: saturation})
	for _, item := range items {
		index.Add(
			rank.Field{
				Text:   strings.Join(slices.Concat(item.Names, item.Places, []string{item.Kind, item.Class}), " "),
				Weight: 1,
				Once:   true,
			},
			rank.Field{Text: item.Details, Weight: detailsWeight, Once: true},
			rank.Field{Text: item.ID, Weight: idWeight, Once: true},
		)
	}
	return &Index{Items: items, ranks: index, known: slices.Sorted(index.Stems()), stems: map[string][]string{}}
}

// Search ranks the items, by their numbers. If kept is not nil, only those that it marks take part.
func (x *Index) Search(request string, kept []bool) Result[int] {
	// States come and go, so their texts would pile up.
	if len(x.stems) > 10*len(x.Items) {
		clear(x.stems)
	}
	isKept := func(i int) bool { return kept == nil || kept[i] }
	q := newQuery(request, x)
	fits := q.order(q.candidates(x.ranks, x.Items, isKept))
	if len(fits) == 0 {
		fits = slices.DeleteFunc(q.byState(x.Items), func(f fit) bool { return !isKept(f.item) })
	}
	result := Result[int]{Cut: q.cut, Partial: len(fits) > 0}
	for _, f := range fits {
		result.Found = append(result.Found, f.item)
		if f.standing == fits[0].standing {
			result.Equal++
		}
		if (f.has | f.state).includes(q.significant) {
			result.Partial = false
		}
	}
	return result
}

// candidates returns how each item that has any of the terms fits.
func (q *query) candidates(index *rank.Index, items []Item, isKept func(int) bool) (fits []fit) {
	earned := make([][]float64, len(items))
	totals := make([]float64, len(items))
	best := 0.0
	for t, term := range q.terms {
		for _, hit := range index.Search([]rank.Term{term.stems}) {
			if !isKept(hit.Key) {
				continue
			}
			if earned[hit.Key] == nil {
				earned[hit.Key] = make([]float64, len(q.terms))
			}
			earned[hit.Key][t] = hit.Score * term.weight
			totals[hit.Key] += hit.Score * term.weight
			if !items[hit.Key].Indirect {
				best = max(best, totals[hit.Key])
			}
		}
	}
	for i, item := range items {
		// No other evidence could lift an item from below this, so its names need not be read.
		if earned[i] != nil && totals[i] >= best*leastShare/2 {
			fits = append(fits, q.measure(i, item, earned[i]))
		}
	}
	// "Turn off the fan" has more words of an automation called "Turn off the fan at night" than of the fan.
	namesAThing := slices.ContainsFunc(fits, func(f fit) bool { return !items[f.item].Indirect && f.isNamed() })
	for i, f := range fits {
		if items[f.item].Indirect && !f.kindIsSaid && (f.name == 0 || namesAThing) {
			fits[i].words *= indirectWeight
			fits[i].coverage *= indirectWeight
			fits[i].fullName *= indirectWeight
		}
	}
	return fits
}

// order puts the best first, followed by its equals, and leaves out what has clearly less of the request.
func (q *query) order(fits []fit) (ordered []fit) {
	if len(fits) == 0 {
		return nil
	}
	evidence := func(weight float64, score func(fit) float64) rank.Evidence[int] {
		matches := make([]rank.Match[int], len(fits))
		for i, f := range fits {
			matches[i] = rank.Match[int]{Key: i, Score: score(f)}
		}
		return rank.Evidence[int]{Matches: matches, Weight: weight}
	}
	fused := rank.Fuse(
		evidence(1, func(f fit) float64 { return f.words }),
		evidence(coverageWeight, func(f fit) float64 { return f.coverage }),
		evidence(fullNameWeight, func(f fit) float64 { return f.fullName }),
		evidence(orderWeight, func(f fit) float64 { return f.words * float64(f.neighbours) }),
	)
	best := fits[fused[0].Key]
	var inState, equal, others []fit
	for _, m := range fused {
		f := fits[m.Key]
		switch {
		case f.standing == best.standing && f.state != 0 && (f.has | f.state).includes(q.significant):
			inState = append(inState, f)
		case f.standing == best.standing:
			equal = append(equal, f)
		case f.has != best.has && best.has.includes(f.has) && (f.name == 0 || best.name != 0):
			// It has only some of the best one's words, and no better claim by its name.
		case m.Score >= fused[0].Score*leastShare || f.has == best.has:
			others = append(others, f)
		}
	}
	return slices.Concat(inState, equal, others)
}

// byState serves a request such as "unavailable", which no name answers.
func (q *query) byState(items []Item) (fits []fit) {
	for i, item := range items {
		if state := q.termsOfState(item.State); state != 0 {
			fits = append(fits, fit{item: i, state: state})
		}
	}
	return fits
}

// plainWords returns the words of a text without the second readings that words.Split adds, such as pairs of characters.
func plainWords(text string) []words.Word {
	return slices.DeleteFunc(words.Split(strings.ToLower(text)), isSecondReading)
}

func isSecondReading(w words.Word) bool {
	return w.Kind == words.Pair || w.Kind == words.Literal && len([]rune(w.Form)) > 1
}
