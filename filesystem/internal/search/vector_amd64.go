package search

import "golang.org/x/sys/cpu"

func skip(text []byte, p *pair) int {
	at := 0
	if cpu.X86.HasAVX2 {
		at = skipVectors(text, p)
	}
	return at + skipWords(text[at:], p)
}

// skipVectors is skipWords, 64 positions at a time.
//
//go:noescape
func skipVectors(text []byte, p *pair) int

// canSift reports whether a sieve is quick here.
func canSift() bool { return cpu.X86.HasAVX2 }

// sift returns a position before which the probes pass nowhere in text. It leaves the last slack bytes to its caller.
//
//go:noescape
func sift(text []byte, t *tables) int
