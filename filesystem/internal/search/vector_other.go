//go:build !amd64

package search

func skip(text []byte, p *pair) int { return skipWords(text, p) }

func canSift() bool { return false }

func sift([]byte, *tables) int { return 0 }
