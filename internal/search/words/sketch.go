package words

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// sketchLetters is how many letters of a word count. Cutting off the ending stands in for stemming, in any language.
const sketchLetters = 6

// A Sketch is the set of a text's uncommon words, as sorted hashes. It is rougher than Split,
// but quick enough to make for every text of a store as that is read.
type Sketch []uint32

// NewSketch returns the sketch of texts taken together.
func NewSketch(texts ...string) Sketch {
	all := make(Sketch, 0, 128)
	for _, text := range texts {
		all = sketchText(all, text)
	}
	slices.Sort(all)
	return append(Sketch(nil), slices.Compact(all)...) // without the spare room
}

func sketchText(all Sketch, text string) Sketch {
	word := make([]byte, 0, 32)
	previous := ' '
	for _, r := range text {
		switch {
		case isUnspaced(r):
			all = sketchWord(all, word)
			word = word[:0]
			if isUnspaced(previous) {
				all = append(all, mix(mix(hashSeed, previous), r))
			}
		case isWordy(r):
			word = utf8.AppendRune(word, unicode.ToLower(r))
		default:
			all = sketchWord(all, word)
			word = word[:0]
		}
		previous = r
	}
	return sketchWord(all, word)
}

func sketchWord(all Sketch, word []byte) Sketch {
	if len(word) == 0 || len(word) <= sketchLetters && IsCommon(string(word)) {
		return all
	}
	hash := uint32(hashSeed)
	letters := 0
	for _, r := range string(bytes.TrimSuffix(word, []byte("s"))) { // the commonest ending of a short word
		if unicode.IsDigit(r) {
			hash = mix(hash, r) // every digit counts
		} else if letters < sketchLetters {
			hash = mix(hash, r)
			letters++
		}
	}
	return append(all, hash)
}

// hashSeed and mix are FNV-1a, a character at a time.
const hashSeed = 2166136261

func mix(hash uint32, r rune) uint32 { return (hash ^ uint32(r)) * 16777619 }

// Likeness is the share of their words that two sketches have in common, from 0 to 1: Dice's coefficient.
func (s Sketch) Likeness(other Sketch) float64 {
	shared := 0
	for i, j := 0, 0; i < len(s) && j < len(other); {
		a, b := s[i], other[j]
		if a == b {
			shared++
		}
		if a <= b {
			i++
		}
		if a >= b {
			j++
		}
	}
	return float64(2*shared) / float64(max(1, len(s)+len(other)))
}
