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
	out  *output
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

func newWordLists(numbering []*element, styles map[string]*element, out *output) *wordLists {
	definitions := map[string]wordList{}
	definitionOf := map[string]string{} // by the id of a list
	styleOf := map[string]string{}      // of each definition that takes its levels from a list style
	for _, e := range numbering {
		if e.name == "num" {
			definitionOf[e.attr("numId")] = e.child("abstractNumId").attr("val")
			continue
		}
		definition := wordList{counts: &listCounts{}}
		definition.setLevels(e)
		definitions[e.attr("abstractNumId")] = definition
		styleOf[e.attr("abstractNumId")] = e.child("numStyleLink").attr("val")
	}
	lists := &wordLists{byID: map[string]*wordList{}, out: out}
	for _, e := range numbering {
		id := definitionOf[e.attr("numId")]
		if style := styles[styleOf[id]]; style != nil && styleOf[id] != "" {
			id = definitionOf[style.child("pPr", "numPr", "numId").attr("val")]
		}
		list, defined := definitions[id]
		if !defined || e.name != "num" {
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

// depthOfStyle returns the level of a list that names a paragraph style as its own, or else the given depth.
func (lists *wordLists) depthOfStyle(id, style string, depth int) int {
	if list := lists.byID[id]; list != nil && style != "" {
		for own, level := range list.levels {
			if level.child("pStyle").attr("val") == style {
				return own
			}
		}
	}
	return depth
}

// next counts one more item of a list, and returns its label with a space after it, or "" if it has none.
func (lists *wordLists) next(id string, depth int) string {
	list := lists.byID[id]
	if list == nil || list.levels[depth] == nil {
		return ""
	}
	if list.levels[depth].child("numFmt").attr("val") == "bullet" {
		return lists.bullet(list.levels[depth])
	}
	list.count(depth)
	// The pattern names each level's number, as in "%1.%2".
	const longestPattern = 100
	label := fmt.Sprintf("%.*s", longestPattern, list.levels[depth].child("lvlText").attr("val"))
	for outer := range depth + 1 {
		format := list.levels[outer].firstBelow("numFmt").attr("val")
		// Legal numbering shows every level in digits.
		if list.levels[depth].child("isLgl").isOn() && format != "decimalZero" {
			format = "decimal"
		}
		if list.levels[outer].firstBelow("numFmt").attr("format") == "001, 002, 003, ..." {
			format = "decimalZeros"
		}
		number := numeral(list.counts.numbers[outer], format)
		if number == strconv.Itoa(list.counts.numbers[outer]) && format != "" && !strings.HasPrefix(format, "decimal") {
			lists.out.Notes.Add("Some items are numbered here in digits, where the document has words or other signs.")
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(outer+1), number)
	}
	if label == "" {
		return ""
	}
	return label + " "
}

// bullet keeps one that is a box or a tick, since that says something.
func (lists *wordLists) bullet(level *element) string {
	sign := inFont(level.child("lvlText").attr("val"), level.child("rPr", "rFonts").attr("ascii"))
	if len([]rune(sign)) == 1 && strings.ContainsAny(sign, "☐☑☒✓✗") {
		return "- " + sign + " "
	}
	return "- "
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
	for inner := depth + 1; inner < listLevels; inner++ {
		// A level may restart only after one further out, counted from 1, or never.
		if after := l.levels[inner].child("lvlRestart"); after == nil || depth < after.number("val") {
			counts.started[inner] = false
		}
	}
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
	case "decimalZeros":
		return fmt.Sprintf("%03d", n)
	case "ordinal":
		if n%10 > 3 || n/10%10 == 1 {
			return strconv.Itoa(n) + "th"
		}
		return strconv.Itoa(n) + []string{"th", "st", "nd", "rd"}[n%10]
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
