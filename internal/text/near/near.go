// Package near finds the names that a mistyped name was probably meant to be.
package near

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// maxLength bounds the quadratic cost of Distance. Nobody mistypes a longer name.
const maxLength = 256

// Names returns up to n of the known names that resemble name, closest first.
// Letter case and the separators "_", "-" and " " make no difference.
func Names(name string, known []string, n int) []string {
	type candidate struct {
		name     string
		distance int
	}
	typed := fold(name)
	if len(typed) > maxLength {
		return nil
	}
	var found []candidate
	for _, k := range known {
		other := fold(k)
		allowed := min(max(len(typed), len(other))/4, 3)
		if max(len(typed)-len(other), len(other)-len(typed)) > allowed {
			continue
		}
		if d := distance(typed, other); d <= allowed {
			found = append(found, candidate{k, d})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	var names []string
	for _, c := range found[:min(n, len(found))] {
		names = append(names, c.name)
	}
	return names
}

// Distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b. It reads the first 256 characters of each.
func Distance(a, b string) int {
	x := []rune(a)
	y := []rune(b)
	return distance(x[:min(len(x), maxLength)], y[:min(len(y), maxLength)])
}

func distance(a, b []rune) int {
	older := make([]int, len(b)+1)
	last := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}

func fold(name string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, name))
}
