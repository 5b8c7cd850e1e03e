package match

import (
	"math/bits"
	"slices"
)

// A standing is what the request says of an item. It cannot tell apart two items that have the same one.
type standing struct {
	has     termSet // the significant terms that the item has at all
	exactly termSet // those that it has as they were typed, outside its id and details
	whole   termSet // those in a name, place or kind that the request says in full
	place   termSet // those of whole that are in a place
	// name is the terms that say one of its names in full, and inOrder how many of them stand as they do there.
	name    termSet
	inOrder int
}

// A fit is how well one item answers the request.
type fit struct {
	standing
	item       int
	state      termSet
	kindIsSaid bool
	// words is what the terms earned. coverage is the same, with each scaled by how much of its text the request says.
	words, coverage float64
	fullName        float64 // what the name, place and kind earned, if the item is named
	neighbours      int     // pairs of words that stand together both in the item and in the request
}

// isNamed reports whether the request says a name in full, and picks the item out by more than one word.
func (f fit) isNamed() bool { return f.name != 0 && (f.name|f.whole).size() > 1 }

// A reading is how a request bears on one text.
type reading struct {
	terms, exactly termSet
	said, length   int
	neighbours     int
}

func (r reading) isWhole() bool { return r.terms != 0 && r.said == r.length }

// share falls steeply, because a long name, such as an automation's, has some of a request's words by chance.
func (r reading) share() float64 {
	if r.said == r.length {
		return 1
	}
	return float64(r.said*r.said) / float64(r.length*r.length)
}

func (q *query) measure(number int, item Item, earned []float64) fit {
	f := fit{item: number, state: q.termsOfState(item.State)}
	shares := make([]float64, len(earned))
	count := func(r reading) {
		f.exactly |= r.exactly & q.significant
		if r.isWhole() {
			f.whole |= r.terms & q.significant
		}
		for t := range shares {
			if r.terms.includes(1 << t) {
				shares[t] = max(shares[t], r.share())
			}
		}
	}
	// People leave out of a name what only repeats the place or the kind, as they say "the ceiling" for "Kitchen ceiling light".
	var optional []string
	for i, text := range slices.Concat(item.Places, []string{item.Kind}) {
		r := q.read(text, nil)
		count(r)
		if i < len(item.Places) && r.isWhole() {
			f.place |= r.terms & q.significant
		}
		f.neighbours += r.neighbours
		optional = append(optional, q.stemsOf(text)...)
	}
	count(q.read(item.Class, nil))
	inOrder := 0
	for _, name := range item.Names {
		r := q.read(name, optional)
		count(r)
		inOrder = max(inOrder, r.neighbours)
		if r.isWhole() && r.terms.size() > f.name.size() {
			f.name = r.terms
		}
	}
	f.neighbours += inOrder
	if f.name != 0 {
		f.inOrder = f.neighbours
	}
	kind := q.read(item.Kind, nil)
	f.kindIsSaid = kind.isWhole()
	// A kind that opens a sentence is its verb, as in "switch on the TV", and no reason to prefer a switch of another name.
	if len(earned) > 2 && kind.terms == 1 && f.name == 0 {
		earned[0] *= minorWeight
	}
	for t, score := range earned {
		f.words += score
		f.coverage += score * shares[t]
		if score > 0 {
			f.has |= 1 << t & q.significant
		}
		if f.isNamed() && (f.name | f.whole).includes(1<<t) {
			f.fullName += score
		}
	}
	return f
}

// read compares a text with the request. The optional stems do not count toward its length unless they are said.
func (q *query) read(text string, optional []string) (r reading) {
	var before termSet
	for _, stem := range q.stemsOf(text) {
		terms := q.termsOf[stem]
		r.terms |= terms
		r.exactly |= q.typedAs[stem]
		if terms != 0 {
			r.said++
		}
		if terms != 0 || !slices.Contains(optional, stem) {
			r.length++
		}
		if before<<1&terms&q.significant != 0 {
			r.neighbours++
		}
		before = terms & q.significant
	}
	return r
}

// A termSet has a bit for each term of the request.
type termSet uint64

func (s termSet) includes(other termSet) bool { return s&other == other }

func (s termSet) size() int { return bits.OnesCount64(uint64(s)) }
