// Package backoff spaces out the attempts at something that keeps failing.
package backoff

import "time"

// A Policy doubles the pause after each failure, from First up to Longest.
type Policy struct {
	First, Longest time.Duration
}

// Pause returns how long to wait after the given number of failures in a row, counted from 1.
func (p Policy) Pause(failures int) time.Duration {
	pause := p.First
	for ; failures > 1 && pause < p.Longest; failures-- {
		pause *= 2
	}
	return min(pause, p.Longest)
}
