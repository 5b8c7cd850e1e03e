// Package note collects what a model should know beside a result, in sentences.
package note

import (
	"fmt"
	"slices"
	"strings"
)

// A List holds each sentence once, in the order of its first mention. In JSON it is one string.
type List []string

// Add appends the sentences that are new and not empty.
func (l *List) Add(sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" && !slices.Contains(*l, sentence) {
			*l = append(*l, sentence)
		}
	}
}

// Addf appends one formatted sentence.
func (l *List) Addf(format string, args ...any) { l.Add(fmt.Sprintf(format, args...)) }

func (l List) String() string { return strings.Join(l, " ") }

// MarshalText implements encoding.TextMarshaler.
func (l List) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *List) UnmarshalText(text []byte) error {
	*l = nil
	l.Add(string(text))
	return nil
}

// Join returns the sentences as one text, as a List would.
func Join(sentences ...string) string {
	var l List
	l.Add(sentences...)
	return l.String()
}
