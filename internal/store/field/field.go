// Package field checks the texts that go into a store, so that every kind of store takes the same ones.
package field

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxName is the most characters in an id, or in the name of an agent or a tag.
const MaxName = 200

// Optional refuses a text of more than limit characters, or with a NUL, which PostgreSQL cannot hold.
func Optional(name, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return fmt.Errorf("%q has %d characters, and the limit is %d", name, n, limit)
	}
	if strings.ContainsRune(text, 0) {
		return fmt.Errorf("%q must not hold a NUL character", name)
	}
	return nil
}

// Required also refuses a blank text.
func Required(name, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%q must not be empty", name)
	}
	return Optional(name, text, limit)
}

// Distinct returns the names in order, without repeats or blanks.
func Distinct(names []string) []string {
	var kept []string
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if !seen[name] && strings.TrimSpace(name) != "" {
			seen[name] = true
			kept = append(kept, name)
		}
	}
	return kept
}
