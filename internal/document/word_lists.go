package document

import (
	"fmt"
	"strconv"
	"strings"
)

const listLevels = 9

// wordLists works out the numbers of a document's paragraphs, which Word does not store.
type wordLists struct {
	byID map[string]*wordList
}

// A wordList is one use of a definition. Uses of the same one count on from each other, unless they restart.
type wordList struct {
	levels   [listLevels]*element
	restarts map[int]int // the number at which a level starts, until it has been used
	counts   *listCounts
}

type listCounts struct {
	numbers [listLevels]int
	started [listLevels]bool
}

func newWordLists(numbering []*element) *wordLists {
	definitions := map[string]wordList{}
	lists := &wordLists{byID: map[string]*wordList{}}
	for _, e := range numbering {
		if e.name == "abstractNum" {
			definition := wordList{counts: &listCounts{}}
			definition.setLevels(e)
			definitions[e.attr("abstractNumId")] = definition
			continue
		}
		list, defined := definitions[e.child("abstractNumId").attr("val")]
		if !defined {
			continue
		}
		list.setLevels(e)
		list.restarts = map[int]int{}
		for override := range e.below("lvlOverride") {
			if start := override.child("startOverride"); start != nil {
				list.restarts[override.number("ilvl")] = start.number("val")
			}
		}
		lists.byID[e.attr("numId")] = &list
	}
	return lists
}

func (l *wordList) setLevels(parent *element) {
	for level := range parent.below("lvl") {
		if depth := level.number("ilvl"); depth >= 0 && depth < listLevels {
			l.levels[depth] = level
		}
	}
}

// next counts one more item of a list, and returns its label with a space after it, or "" if it has none.
func (lists *wordLists) next(id string, depth int) string {
	list := lists.byID[id]
	if list == nil || list.levels[depth] == nil {
		return ""
	}
	if list.levels[depth].child("numFmt").attr("val") == "bullet" {
		return "- "
	}
	list.count(depth)
	// The pattern names each level's number, as in "%1.%2".
	const longestPattern = 100
	label := fmt.Sprintf("%.*s", longestPattern, list.levels[depth].child("lvlText").attr("val"))
	for outer := range depth + 1 {
		number := numeral(list.counts.numbers[outer], list.levels[outer].child("numFmt").attr("val"))
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(outer+1), number)
	}
	if label == "" {
		return ""
	}
	return label + " "
}

func (l *wordList) count(depth int) {
	counts := l.counts
	if counts.started[depth] {
		counts.numbers[depth]++
	}
	for outer := range depth + 1 {
		if !counts.started[outer] {
			counts.numbers[outer] = l.levels[outer].child("start").number("val")
			counts.started[outer] = true
		}
	}
	if start, restarts := l.restarts[depth]; restarts {
		counts.numbers[depth] = start
		delete(l.restarts, depth)
	}
	clear(counts.started[depth+1:])
}

func numeral(n int, format string) string {
	const largestSpelt = 3999
	if n < 1 || n > largestSpelt {
		return strconv.Itoa(n)
	}
	switch format {
	case "none":
		return ""
	case "decimalZero":
		return fmt.Sprintf("%02d", n)
	case "upperLetter":
		return strings.Repeat(string(rune('A'+(n-1)%26)), 1+(n-1)/26)
	case "lowerLetter":
		return strings.ToLower(numeral(n, "upperLetter"))
	case "upperRoman":
		return roman(n)
	case "lowerRoman":
		return strings.ToLower(roman(n))
	}
	return strconv.Itoa(n)
}

func roman(n int) string {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	var text strings.Builder
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		text.WriteString(strings.Repeat(letters, n/values[i]))
		n %= values[i]
	}
	return text.String()
}
