package search

import (
	"encoding/binary"
	"math/bits"
)

// caseBit tells a lower-case ASCII letter from its capital.
const caseBit = 0x20

// A needle finds a literal by its two rarest bytes, and then compares the rest.
type needle struct {
	text   []byte
	masks  []byte // caseBit where either case matches; text has that bit set there
	anchor int    // where the pair begins in text
	pair   pair
}

// A pair is two bytes at a fixed distance. pair_amd64.s knows its layout.
type pair struct {
	gap                   int
	first, second         byte
	firstMask, secondMask byte
}

func newNeedle(l literal) needle {
	n := needle{text: []byte(l.text), masks: make([]byte, len(l.text))}
	for i, b := range n.text {
		if lower := b | caseBit; l.fold && 'a' <= lower && lower <= 'z' {
			n.text[i] = lower
			n.masks[i] = caseBit
		}
	}
	rarest, other := 0, 0
	for i, b := range n.text {
		switch {
		case rarity(b) > rarity(n.text[rarest]):
			rarest, other = i, rarest
		case other == rarest || rarity(b) > rarity(n.text[other]):
			other = i
		}
	}
	i, j := min(rarest, other), max(rarest, other)
	n.anchor = i
	n.pair = pair{gap: j - i, first: n.text[i], second: n.text[j], firstMask: n.masks[i], secondMask: n.masks[j]}
	return n
}

// isInMostLines holds for a lone space or common letter.
func isInMostLines(n needle) bool { return len(n.text) == 1 && rarity(n.text[0]) < rarity('c') }

// costOf guesses the work for each byte of text. Without needles, the automaton reads it all.
func costOf(needles []needle) float64 {
	if len(needles) == 0 {
		return automatonCost
	}
	total := 0.0
	for _, n := range needles {
		whole := 1.0
		for _, b := range n.text {
			whole *= chanceOf(b)
		}
		total += needleCost + stopCost*max(whole, chanceOf(n.pair.first)*chanceOf(n.pair.second)) + whole
	}
	return total
}

// index returns where the needle first starts in text from a position on, or len(text).
func (n *needle) index(text []byte, from int) int {
	for at := from; at+len(n.text) <= len(text); at++ {
		at += skip(text[at+n.anchor:], &n.pair)
		if n.starts(text[at:]) {
			return at
		}
	}
	return len(text)
}

func (n *needle) starts(text []byte) bool {
	if len(text) < len(n.text) {
		return false
	}
	for i, b := range n.text {
		if text[i]|n.masks[i] != b {
			return false
		}
	}
	return true
}

// skipWords returns a position before which the pair does not start in text.
// It tests eight positions at a time, and leaves the last few to its caller.
func skipWords(text []byte, p *pair) int {
	const ones = 0x0101010101010101
	first, firstMask := ones*uint64(p.first), ones*uint64(p.firstMask)
	second, secondMask := ones*uint64(p.second), ones*uint64(p.secondMask)
	at := 0
	for ; at+p.gap+8 <= len(text); at += 8 {
		a, b := binary.LittleEndian.Uint64(text[at:]), binary.LittleEndian.Uint64(text[at+p.gap:])
		differences := ((a | firstMask) ^ first) | ((b | secondMask) ^ second)
		// This sets the top bit of the lowest byte that is zero, which is where both bytes match.
		if zeros := (differences - ones) &^ differences & (ones << 7); zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	return at
}
