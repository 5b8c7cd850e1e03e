// Package lookup finds the thing that a person means by a name: a file, a task, a film or a device.
package lookup

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/fold"
	"github.com/mcps/mcps/internal/text/near"
)

// A Fit says how well a name fits. The greater is the better.
type Fit int

// The fits.
const (
	None Fit = iota
	// Near is a guess: a word is mistyped, or only some are shared.
	Near
	// Around means that more was said than the name, as "the desk lamp upstairs" for Desk lamp.
	Around
	// Part means that all that was said is in the name, as "juggler" in Hire a juggler.
	Part
	// Same means the same words, in any order and form.
	Same
	// Exact means the same but for letter case, accents and punctuation.
	Exact
)

const (
	// maxName is the most bytes of a name that count.
	maxName = 400
	// maxListed is how many things an error names.
	maxListed = 12
)

// A Name is one that has been taken apart, to be compared many times.
type Name struct {
	joined string
	stems  []string
}

// Parse takes a name apart.
func Parse(text string) Name {
	var stemmer words.Stemmer
	return parse(text, &stemmer)
}

func parse(text string, stemmer *words.Stemmer) Name {
	// A dot parts the words of a file's name or an id.
	folded := fold.Text(strings.ReplaceAll(text[:min(len(text), maxName)], ".", " "))
	all := words.Split(folded)
	telling := slices.DeleteFunc(slices.Clone(all), func(w words.Word) bool { return isFiller(w.Form) })
	if len(telling) == 0 {
		telling = all
	}
	name := Name{joined: folded}
	for _, w := range telling {
		name.stems = append(name.stems, stemmer.Stem(w))
	}
	slices.Sort(name.stems)
	name.stems = slices.Compact(name.stems)
	return name
}

// isFiller holds for the words that people put around a name. Others that a search ignores, such as "up" or "off", tell names apart.
func isFiller(word string) bool {
	return slices.Contains([]string{"the", "a", "an", "my", "our", "of", "in", "to", "for"}, word)
}

// Fit says how well what was asked fits a name.
func (asked Name) Fit(name Name) Fit {
	if len(asked.stems) == 0 || len(name.stems) == 0 {
		return None
	}
	if asked.joined == name.joined {
		return Exact
	}
	shared := count(asked.stems, func(stem string) bool { return slices.Contains(name.stems, stem) })
	switch {
	case shared == len(asked.stems) && shared == len(name.stems), isSpacedOtherwise(asked.joined, name.joined):
		return Same
	case shared == len(asked.stems):
		return Part
	case asked.hasOtherNumber(name):
		return None
	case shared == len(name.stems):
		return Around
	}
	alike := count(asked.stems, func(stem string) bool {
		return slices.Contains(name.stems, stem) || !hasDigit(stem) && len(near.Names(stem, name.stems, 1)) > 0
	})
	if 2*alike > len(asked.stems) {
		return Near
	}
	return None
}

// isSpacedOtherwise takes "bed room" for "bedroom", but not "1 2" for "12".
func isSpacedOtherwise(a, b string) bool {
	return !hasDigit(a) && strings.ReplaceAll(a, " ", "") == strings.ReplaceAll(b, " ", "")
}

// hasOtherNumber reports whether a number was asked for that the name lacks. Alien 3 is no slip for Alien, nor lamp 2 for lamp 1.
func (asked Name) hasOtherNumber(name Name) bool {
	return slices.ContainsFunc(asked.stems, func(stem string) bool { return hasDigit(stem) && !slices.Contains(name.stems, stem) })
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

func count(stems []string, holds func(string) bool) (n int) {
	for _, stem := range stems {
		if holds(stem) {
			n++
		}
	}
	return n
}

// A Kind says how things of one kind are named.
type Kind[T any] struct {
	// Noun is what one is called in an error, such as "task".
	Noun string
	// Names returns all that a thing answers to.
	Names func(T) []string
	// Label words a thing so that it can be told from the others, and asked for again.
	Label func(T) string
}

// Best returns the things that fit best, in their order, and how well.
func (k Kind[T]) Best(asked string, things []T) (best []T, fit Fit) {
	var stemmer words.Stemmer
	wanted := parse(asked, &stemmer)
	for _, thing := range things {
		own := None
		for _, name := range k.Names(thing) {
			own = max(own, wanted.Fit(parse(name, &stemmer)))
		}
		if own > fit {
			best, fit = nil, own
		}
		if own == fit && own != None {
			best = append(best, thing)
		}
	}
	return best, fit
}

// One returns the one thing that fits, at least as well as least, and a sentence that says which it is.
// Several fits are listed in the error, and a miss shows what there is. What cannot be undone should ask for Same.
func (k Kind[T]) One(asked string, things []T, least Fit) (thing T, sentence string, err error) {
	switch best, fit := k.Best(asked, things); {
	case len(things) == 0:
		return thing, "", fmt.Errorf("there is no %s %.100q, nor any other", k.Noun, asked)
	case fit == None:
		return thing, "", fmt.Errorf("no %s is called %.100q; there are: %s", k.Noun, asked, k.List(things))
	case fit < least:
		return thing, "", fmt.Errorf("nothing was done: no %s is called just %.100q; did you mean %s?", k.Noun, asked, k.List(best))
	case len(best) > 1:
		return thing, "", fmt.Errorf("nothing was done: %.100q could be any of: %s; ask which is meant", asked, k.List(best))
	default:
		return best[0], fmt.Sprintf("%.100q was taken as %s.", asked, k.Label(best[0])), nil
	}
}

// List words the first few things, and counts the rest.
func (k Kind[T]) List(things []T) string {
	var labels []string
	for _, thing := range things[:min(len(things), maxListed)] {
		labels = append(labels, clip.Abbreviate(k.Label(thing), 150))
	}
	if more := len(things) - len(labels); more > 0 {
		labels = append(labels, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(labels, ", ")
}
