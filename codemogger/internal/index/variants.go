package index

import (
	"slices"

	"github.com/mcps/mcps/codemogger/internal/terms"
)

const (
	// shortestPrefix is the shortest start of a word that can stand for it.
	shortestPrefix = 4
	// Of the names that continue a word, maxLongerRead are read and the maxLonger shortest are used.
	maxLongerRead, maxLonger = 64, 6
)

// A variant is a term that can stand for a word of the query.
type variant struct {
	term      string
	weight    float32
	namesOnly bool
}

// variants returns a word's stem, then what code may have in its place.
func (r *ranker) variants(word terms.Word) ([]variant, error) {
	all := []variant{{term: word.Stem, weight: 1}}
	add := func(weight float32, namesOnly bool, stems ...string) {
		for _, stem := range stems {
			if !slices.ContainsFunc(all, func(v variant) bool { return v.term == stem }) {
				all = append(all, variant{stem, weight, namesOnly})
			}
		}
	}
	if !r.request.Literal {
		add(shortWeight, false, word.Short...)
		add(akinWeight, true, word.Akin...)
		for n := shortestPrefix; n < len(word.Form); n++ {
			add(prefixWeight, true, word.Form[:n])
		}
	}
	if len(word.Stem) < shortestPrefix {
		return all, nil
	}
	longer, err := r.snapshot.FieldDictPrefix(nameField, []byte(word.Stem))
	if err != nil {
		return nil, err
	}
	defer longer.Close()
	var found []variant
	for range maxLongerRead {
		entry, err := longer.Next()
		if err != nil {
			return nil, err
		}
		if entry == nil {
			break
		}
		found = append(found, variant{term: entry.Term})
	}
	slices.SortStableFunc(found, func(a, b variant) int { return len(a.term) - len(b.term) })
	for _, v := range found[:min(len(found), maxLonger)] {
		add(prefixWeight, true, v.term)
	}
	return all, nil
}
