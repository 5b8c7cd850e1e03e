package search

import (
	"slices"
	"strings"
	"unicode"

	index "github.com/blevesearch/bleve_index_api"

	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/memory/internal/journal"
)

const (
	// Shorter words than these have too many relatives, or neighbours by typo.
	shortestRoot = 4
	shortestTypo = 4
	// longestTypo keeps the automaton that finds near spellings small.
	longestTypo = 40
	// longestEnding is how much shorter than a stem a relative may be.
	longestEnding = 2
	// twoTypos is the length from which a word may be two edits off, or wrong in its first letter.
	twoTypos = 8
	// maxVariants bounds the terms of each sort that stand for one word.
	maxVariants = 16
)

// variants returns a word's stem and its relatives, such as postgresql for postgres and
// haus for hauses. For a word that no entry has, it adds the nearest that some do.
func (r *ranker) variants(w words.Word, stem string) ([]variant, error) {
	all := []variant{{stem, 1}}
	if w.Kind != words.Plain || strings.ContainsFunc(w.Form, unicode.IsDigit) {
		return all, nil
	}
	add := func(term string, weight float64) {
		if !slices.ContainsFunc(all, func(v variant) bool { return v.term == term }) {
			all = append(all, variant{term, weight})
		}
	}
	known, err := r.occurs(stem)
	if err != nil {
		return nil, err
	}
	if !known {
		meant, err := r.meant(w.Form)
		if err != nil {
			return nil, err
		}
		for _, form := range meant {
			add(r.stemmer.Stem(words.Word{Form: form}), typoWeight)
		}
		r.guesses = append(r.guesses, meant...)
	}
	letters := []rune(stem)
	for n := len(letters) - 1; n >= max(shortestRoot, len(letters)-longestEnding); n-- {
		add(string(letters[:n]), relativeWeight)
	}
	// A short stem starts too many other words. One that no entry has may be a letter shorter.
	if len(letters) < shortestRoot && (known || len(letters) < shortestRoot-1) {
		return all, nil
	}
	longer, err := r.present(r.snapshot.FieldDictPrefix(formField, []byte(stem)))
	for _, form := range longer {
		add(r.stemmer.Stem(words.Word{Form: form}), relativeWeight)
	}
	return all, err
}

// meant returns the words in the namespace that are fewest typos away from form.
func (r *ranker) meant(form string) ([]string, error) {
	letters := []rune(form)
	switch {
	case len(letters) < shortestTypo || len(letters) > longestTypo:
		return nil, nil
	case len(letters) < twoTypos:
		return r.present(r.snapshot.FieldDictFuzzy(formField, form, 1, string(letters[:1])))
	}
	if found, err := r.present(r.snapshot.FieldDictFuzzy(formField, form, 1, "")); len(found) > 0 || err != nil {
		return found, err
	}
	// Reading the words that start alike is quicker than building an automaton for two edits.
	alike, err := r.snapshot.FieldDictPrefix(formField, []byte(string(letters[:2])))
	return r.present(within{alike, form}, err)
}

// within is the part of a dictionary that is at most two edits from a form.
type within struct {
	index.FieldDict
	form string
}

func (d within) Next() (*index.DictEntry, error) {
	for {
		entry, err := d.FieldDict.Next()
		if entry == nil || near.Distance(entry.Term, d.form) <= 2 {
			return entry, err
		}
	}
}

// present returns the first forms of a dictionary that occur in the namespace.
func (r *ranker) present(dictionary index.FieldDict, err error) (forms []string, _ error) {
	if err != nil {
		return nil, err
	}
	defer dictionary.Close()
	for len(forms) < maxVariants {
		entry, err := dictionary.Next()
		if entry == nil {
			return forms, err
		}
		found, err := r.occursIn(formField, entry.Term)
		if err != nil {
			return nil, err
		}
		if found {
			forms = append(forms, entry.Term)
		}
	}
	return forms, nil
}

func (r *ranker) occurs(stem string) (bool, error) {
	if found, err := r.occursIn(textField, stem); found || err != nil {
		return found, err
	}
	return r.occursIn(nameField, stem)
}

func (r *ranker) occursIn(field, term string) (found bool, err error) {
	err = r.postings(r.snapshot, field, term, func(slot *journal.Slot, _ int) bool {
		found = !slot.Removed && slot.Namespace == r.namespace
		return !found
	})
	return found, err
}
