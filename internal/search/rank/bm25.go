// Package rank is the one way in which the servers order what they find: BM25 for words, and a weighted
// sum to join that with other evidence. Index does the first in memory; a server with a stored index uses BM25 directly.
package rank

import "math"

// BM25 holds that formula's two constants.
type BM25 struct {
	// Saturation is k1: the number of mentions that earn half of what a word can.
	Saturation float64
	// LengthEffect is b: from 0, where length does not matter, to 1, where a text twice as long needs twice the mentions.
	LengthEffect float64
}

// Usual returns the constants that the literature recommends where nothing has been tuned.
func Usual() BM25 { return BM25{Saturation: 1.2, LengthEffect: 0.75} }

// Rarity is the most that a word can earn, if so many of all the items have it.
func Rarity(having, all float64) float64 { return math.Log(1 + (all-having+0.5)/(having+0.5)) }

// Mention is what one mention counts for in a text of some length.
func (b BM25) Mention(length, meanLength float64) float64 {
	if meanLength == 0 {
		return 1
	}
	return 1 / (1 - b.LengthEffect + b.LengthEffect*length/meanLength)
}

// Earned is the share of a word's Rarity that an item gets for its weighted mentions, in all its fields together.
func (b BM25) Earned(mentions float64) float64 { return mentions / (mentions + b.Saturation) }
