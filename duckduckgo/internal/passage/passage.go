// Package passage finds the parts of a long text that are about something.
package passage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/search/rank"
	"github.com/mcps/mcps/internal/search/words"
)

const (
	// A word counts this many times in a passage's own heading, and once in those above it. It is not tuned.
	headingWeight = 3
	// weakest is the share of the best score below which a passage only mentions a word.
	weakest = 0.4
)

// Find returns the passages of a text that match a query well, best first.
func Find(ctx context.Context, text, query string) ([]Passage, error) {
	counter := newCounter(query)
	passages := Split(text)
	// A page is asked one question, so counting the query's words is cheaper than an index of all of them.
	counts := make([][]int, len(passages))
	holding := make([]int, len(counter.terms))
	for i, p := range passages {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		counts[i] = counter.count(p)
		for term, times := range counts[i] {
			holding[term] += min(times, 1)
		}
	}

	bm25 := rank.Usual()
	meanLength := float64(len(text)) / float64(len(passages))
	best := 0.0
	for i := range passages {
		p := &passages[i]
		mention := bm25.Mention(float64(len(p.Text)), meanLength)
		for term, times := range counts[i] {
			p.score += rank.Rarity(float64(holding[term]), float64(len(passages))) * bm25.Earned(float64(times)*mention)
		}
		best = max(best, p.score)
	}
	passages = slices.DeleteFunc(passages, func(p Passage) bool { return p.score == 0 || p.score < weakest*best })
	slices.SortStableFunc(passages, func(a, b Passage) int { return cmp.Compare(b.score, a.score) })
	return passages, nil
}

// A counter counts the words of a query, in any of their forms.
type counter struct {
	stemmer  words.Stemmer
	terms    map[string]int // the place of each in a list of counts
	headings map[string][]int
}

func newCounter(query string) *counter {
	c := &counter{terms: map[string]int{}, headings: map[string][]int{}}
	for _, word := range words.Query(query) {
		stem := c.stemmer.Stem(word)
		if _, known := c.terms[stem]; !known {
			c.terms[stem] = len(c.terms)
		}
	}
	return c
}

func (c *counter) count(p Passage) []int {
	counts := c.countText(p.Text)
	for i, heading := range p.Headings {
		if c.headings[heading] == nil {
			c.headings[heading] = c.countText(heading)
		}
		weight := 1
		if i == len(p.Headings)-1 {
			weight = headingWeight
		}
		for term, times := range c.headings[heading] {
			counts[term] += weight * times
		}
	}
	return counts
}

func (c *counter) countText(text string) []int {
	counts := make([]int, len(c.terms))
	for _, word := range words.Split(withoutAddresses(text)) {
		if term, wanted := c.terms[c.stemmer.Stem(word)]; wanted {
			counts[term]++
		}
	}
	return counts
}

// withoutAddresses drops those of links, which as a rule repeat the page's subject.
func withoutAddresses(text string) string {
	parts := strings.Split(text, "](")
	for i := 1; i < len(parts); i++ {
		if _, rest, closed := strings.Cut(parts[i], ")"); closed {
			parts[i] = rest
		}
	}
	return strings.Join(parts, " ")
}
