package match

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/internal/text/near"
)

// MaxWords is how many words of a request count. It is the size of a termSet.
const MaxWords = 64

// What each kind of likeness counts as, in mentions. At our saturation they earn 91%, 75%, 60% and 50% of a word's worth.
const (
	same      = 1.0
	inflected = 0.3
	related   = 0.15 // a synonym or a near spelling
	partOfOne = 0.1  // a piece of a longer word
)

// minorWeight is for words such as "the", and for quantities. They still decide between "his lamp" and "her lamp".
const minorWeight = 0.2

type term struct {
	stems  rank.Term
	weight float64
}

// A query is a request, read against the words of one home.
type query struct {
	terms       []term
	significant termSet
	termsOf     map[string]termSet // by each stem that stands for them
	typedAs     map[string]termSet // by their own stems
	cut         bool

	stemmer words.Stemmer
	stems   map[string][]string // of each text that has been read
}

func newQuery(request string, x *Index) *query {
	q := &query{termsOf: map[string]termSet{}, typedAs: map[string]termSet{}, stems: x.stems}
	index, known := x.ranks, x.known
	// Second readings go last, so that words which are neighbours stay so.
	var second []string
	for chunk := range strings.FieldsSeq(request) {
		isQuantity := strings.ContainsAny(chunk, "%°")
		for _, w := range words.Split(chunk) {
			stem := q.stemmer.Stem(w)
			switch {
			case q.cut:
				return q
			case isSecondReading(w):
				second = append(second, stem)
			case words.IsCommon(w.Form), isQuantity && w.Kind == words.Plain:
				q.add(stem, rank.Term{stem: same}, minorWeight)
			default:
				q.addWord(stem, index.Has(stem), known)
			}
		}
	}
	for _, stem := range second {
		if index.Has(stem) && len(q.terms) < MaxWords {
			q.add(stem, rank.Term{stem: same}, 1)
		}
	}
	return q
}

func (q *query) add(typed string, stems rank.Term, weight float64) {
	if len(q.terms) == MaxWords {
		q.cut = true
		return
	}
	bit := termSet(1) << len(q.terms)
	if weight > minorWeight {
		q.significant |= bit
	}
	if q.typedAs[typed] != 0 {
		weight /= 100 // a repeat earns next to nothing, but keeps its place among its neighbours
	}
	q.typedAs[typed] |= bit
	for stem, likeness := range stems {
		if likeness > partOfOne { // to say "turn" is not to name the turntable
			q.termsOf[stem] |= bit
		}
	}
	q.terms = append(q.terms, term{stems, weight})
}

func (q *query) addWord(typed string, isKnown bool, known []string) {
	stems := rank.Term{typed: same}
	for _, stem := range known {
		if weight := likeness(typed, stem, isKnown); weight > 0 {
			stems[stem] = weight
		}
	}
	if synonym := q.synonymOf(typed); synonym != "" {
		stems[synonym] = max(stems[synonym], related)
	}
	if !isKnown && !slices.Contains(slices.Collect(maps.Values(stems)), inflected) {
		parts := partsOf(typed, known)
		if len(parts) > 1 || len(parts) == 1 && len(stems) == 1 {
			for _, part := range parts {
				q.add(part, rank.Term{part: inflected}, 1)
			}
			return
		}
	}
	weight := 1.0
	// Three letters begin another word by chance, as "off" does "office", so they do not tell two things apart.
	if !isKnown && utf8.RuneCountInString(typed) == 3 && slices.Contains(slices.Collect(maps.Values(stems)), partOfOne) {
		weight = minorWeight
	}
	q.add(typed, stems, weight)
}

// likeness says what a stem of the home counts for as a typed one. A word that the home uses is no typo: "light" must not find "night".
func likeness(typed, stem string, isKnown bool) float64 {
	length := utf8.RuneCountInString(typed)
	switch {
	case typed == stem:
		return same
	case length < 3 || strings.ContainsFunc(typed, unicode.IsDigit) || strings.ContainsAny(stem, "._-"):
		return 0
	case differInEnding(typed, stem):
		return inflected
	case length >= 4 && strings.Contains(stem, typed), !isKnown && strings.HasPrefix(stem, typed):
		return partOfOne
	case !isKnown && length >= 4:
		allowed := min(length/4, 2)
		gap := utf8.RuneCountInString(stem) - length
		if max(gap, -gap) <= allowed && near.Distance(typed, stem) <= allowed {
			return related
		}
	}
	return 0
}

// differInEnding stands in for the stemmers of other languages, which change a word's last letter or two.
func differInEnding(a, b string) bool {
	shared := 0
	for a != "" {
		_, size := utf8.DecodeRuneInString(a)
		rest, found := strings.CutPrefix(b, a[:size])
		if !found {
			break
		}
		a = a[size:]
		b = rest
		shared++
	}
	return shared >= 4 && utf8.RuneCountInString(a) <= 2 && utf8.RuneCountInString(b) <= 2
}

// partsOf finds the home's words in a compound such as "livingroom" or "Küchenlicht", in order.
func partsOf(compound string, known []string) (parts []string) {
	if strings.ContainsFunc(compound, unicode.IsDigit) && !strings.ContainsFunc(compound, unicode.IsLetter) {
		return nil
	}
	for at := 0; at < len(compound); {
		longest := ""
		for _, stem := range known {
			// A short word turns up inside others by chance, so it counts only at the start.
			isLong := utf8.RuneCountInString(stem) >= 4 || at == 0 && len(stem) >= 3 && len(compound) >= len(stem)+4
			if len(stem) > len(longest) && isLong && strings.HasPrefix(compound[at:], stem) && !words.IsCommon(stem) {
				longest = stem
			}
		}
		if longest != "" {
			parts = append(parts, longest)
		}
		at += max(len(longest), 1)
	}
	return parts
}

// synonymOf gives the stem of Home Assistant's word for a kind of thing that people call otherwise.
func (q *query) synonymOf(typed string) string {
	for kind, others := range map[string]string{
		"light":       "lamp bulb",
		"temperature": "cold warm hot",
		"climate":     "thermostat heating",
		"cover":       "blind curtain shutter",
		"outdoor":     "outside",
		"outside":     "outdoor",
		"brightness":  "dim",
	} {
		if slices.Contains(q.stemsOf(others), typed) {
			return q.stemsOf(kind)[0]
		}
	}
	return ""
}

func (q *query) stemsOf(text string) []string {
	stems, known := q.stems[text]
	if !known {
		for _, w := range plainWords(text) {
			stems = append(stems, q.stemmer.Stem(w))
		}
		q.stems[text] = stems
	}
	return stems
}

func (q *query) termsOfState(state string) (terms termSet) {
	for _, stem := range q.stemsOf(state) {
		terms |= q.typedAs[stem]
	}
	return terms
}
