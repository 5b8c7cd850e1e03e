package lookup

import (
	"slices"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/near"
)

// These serve a thing that is known by several texts at once, as a lamp is by its name, its room and its kind.

// Join returns a name with the words of all the names.
func Join(names ...Name) (joined Name) {
	for _, name := range names {
		joined.stems = append(joined.stems, name.stems...)
	}
	slices.Sort(joined.stems)
	joined.stems = slices.Compact(joined.stems)
	return joined
}

// Without returns the words that none of the other names has.
func (asked Name) Without(others ...Name) (rest Name) {
	for _, stem := range asked.stems {
		if !slices.ContainsFunc(others, func(other Name) bool { return slices.Contains(other.stems, stem) }) {
			rest.stems = append(rest.stems, stem)
		}
	}
	return rest
}

// Len is the number of different words.
func (asked Name) Len() int { return len(asked.stems) }

// Misspells reports whether each word is one slip away from a word of name. Numbers and short words have no slips.
func (asked Name) Misspells(name Name) bool {
	isSlip := func(stem string) bool {
		return utf8.RuneCountInString(stem) >= 4 && !hasDigit(stem) &&
			slices.ContainsFunc(name.stems, func(meant string) bool { return !hasDigit(meant) && near.Distance(stem, meant) <= 1 })
	}
	return count(asked.stems, isSlip) == len(asked.stems)
}
