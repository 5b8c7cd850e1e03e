package search

// skip is skipWords, 32 positions at a time.
//
//go:noescape
func skip(text []byte, p *pair) int
