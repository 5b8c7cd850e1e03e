// Package layout puts the words of a page in reading order, and keeps the columns of its tables.
//
// Distances are judged in heights of the text. The thresholds were set on the PDFs that docs/performance.md lists.
package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Box is a rectangle on a page, where y grows upwards.
type Box struct{ Left, Bottom, Right, Top float64 }

// Height is that of a line, for the box of a word.
func (b Box) Height() float64 { return b.Top - b.Bottom }

func (b Box) width() float64  { return b.Right - b.Left }
func (b Box) middle() float64 { return (b.Top + b.Bottom) / 2 }

// Union returns the smallest box around both.
func (b Box) Union(other Box) Box {
	return Box{min(b.Left, other.Left), min(b.Bottom, other.Bottom), max(b.Right, other.Right), max(b.Top, other.Top)}
}

// Holds reports whether the centre of another box is in b.
func (b Box) Holds(other Box) bool {
	x := (other.Left + other.Right) / 2
	return b.Left <= x && x <= b.Right && b.Bottom <= other.middle() && other.middle() <= b.Top
}

// SharesLine reports whether two boxes are side by side, as a word and its exponent are.
func (b Box) SharesLine(other Box) bool {
	return min(b.Top, other.Top)-max(b.Bottom, other.Bottom) > min(b.Height(), other.Height())/2
}

// A Word is text without a space.
type Word struct {
	Box
	Text string
}

// SoftHyphen ends a word that goes on in the next line.
const SoftHyphen = "\u00ad"

// A phrase is words that follow each other on a line with ordinary spaces, such as a line of a column or a cell.
type phrase struct {
	Word
	words []Word
	drawn int // its place in the file's order
}

// A row is phrases that are side by side, from the left.
type row []phrase

// cellGap is the least gap between two cells. The space in a typewriter font is about 0.55.
const cellGap = 0.7

// Text returns a page as Markdown, given its words in the order in which the file draws them.
func Text(words []Word) string {
	var lines []string
	for _, block := range blocks(phrases(words), 0) {
		lines = append(lines, write(block)...)
	}
	return strings.TrimSpace(joinHyphenated(lines))
}

func phrases(words []Word) (all []phrase) {
	for start := 0; start < len(words); {
		box := words[start].Box
		texts := []string{words[start].Text}
		end := start + 1
		for ; end < len(words) && follows(words[end-1].Box, words[end].Box); end++ {
			box.Left = min(box.Left, words[end].Left)
			box.Right = max(box.Right, words[end].Right)
			// The line is where its largest word is, and not where a raised one is.
			if words[end].Height() > box.Height() {
				box.Bottom = words[end].Bottom
				box.Top = words[end].Top
			}
			texts = append(texts, words[end].Text)
		}
		all = append(all, phrase{Word{box, strings.Join(texts, " ")}, words[start:end:end], len(all)})
		start = end
	}
	return all
}

// follows holds in either direction of writing.
func follows(before, next Box) bool {
	gap := max(next.Left-before.Right, before.Left-next.Right)
	return before.SharesLine(next) && gap < cellGap*max(before.Height(), next.Height())
}

func rowsOf(all []phrase) (rows []row) {
	slices.SortStableFunc(all, func(a, b phrase) int { return cmp.Compare(b.middle(), a.middle()) })
	for _, p := range all {
		if last := len(rows) - 1; last >= 0 && rows[last][0].SharesLine(p.Box) && rows[last][len(rows[last])-1].SharesLine(p.Box) {
			rows[last] = append(rows[last], p)
		} else {
			rows = append(rows, row{p})
		}
	}
	for _, r := range rows {
		slices.SortStableFunc(r, func(a, b phrase) int { return cmp.Compare(a.Left, b.Left) })
	}
	return rows
}

// blocks divides phrases where columns of text stand side by side, and returns the parts in reading order.
func blocks(all []phrase, depth int) [][]row {
	const maxDepth = 8
	rows := rowsOf(all)
	if depth == maxDepth {
		return [][]row{rows}
	}
	var bestX float64
	var bestFrom, bestTo int
	for _, x := range gutters(rows) {
		for from := 0; from < len(rows); from++ {
			to := from
			for to < len(rows) && !rows[to].crosses(x) {
				to++
			}
			if first, last := withoutMargins(rows, from, to); last-first > bestTo-bestFrom && areColumns(rows[first:last], x) {
				bestX, bestFrom, bestTo = x, first, last
			}
			from = to
		}
	}
	if bestTo == 0 {
		return [][]row{rows}
	}
	left, right := split(rows[bestFrom:bestTo], bestX)
	first, second := slices.Concat(left...), slices.Concat(right...)
	if isRightToLeft(first) && isRightToLeft(second) {
		first, second = second, first
	}
	var parts [][]row
	for _, part := range []row{slices.Concat(rows[:bestFrom]...), first, second, slices.Concat(rows[bestTo:]...)} {
		if len(part) > 0 {
			parts = append(parts, blocks(part, depth+1)...)
		}
	}
	return parts
}

// withoutMargins leaves out a page's first and last row if they stand apart, as a running head and a page number do.
func withoutMargins(rows []row, from, to int) (first, last int) {
	isApart := func(above, below row) bool { return above[0].Bottom-below[0].Top > 1.2*below[0].Height() }
	if from == 0 && to > 1 && isApart(rows[0], rows[1]) {
		from++
	}
	if to == len(rows) && to-from > 1 && isApart(rows[to-2], rows[to-1]) {
		to--
	}
	return from, to
}

func isRightToLeft(phrases row) bool {
	count := 0
	for _, p := range phrases {
		if strings.ContainsFunc(p.Text, func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) }) {
			count++
		}
	}
	return 2*count > len(phrases)
}

// gutters returns the places just left of where several phrases start.
func gutters(rows []row) (places []float64) {
	const most = 40
	counts := map[float64]int{}
	for _, r := range rows {
		for _, p := range r {
			x := math.Floor(p.Left) - 1
			counts[x]++
			if counts[x] == 2 {
				places = append(places, x)
			}
		}
	}
	slices.SortStableFunc(places, func(a, b float64) int { return counts[b] - counts[a] })
	places = places[:min(len(places), most)]
	slices.Sort(places)
	return places
}

func (r row) crosses(x float64) bool {
	return slices.ContainsFunc(r, func(p phrase) bool { return p.Left < x && p.Right > x })
}

func split(rows []row, x float64) (left, right []row) {
	for _, r := range rows {
		at, _ := slices.BinarySearchFunc(r, x, func(p phrase, x float64) int { return cmp.Compare(p.Left, x) })
		if at > 0 {
			left = append(left, r[:at])
		}
		if at < len(r) {
			right = append(right, r[at:])
		}
	}
	return left, right
}

// areColumns tells columns of text, which are read one after the other, from those of a table, which are read across.
func areColumns(rows []row, x float64) bool {
	left, right := split(rows, x)
	pairs := min(len(left), len(right))
	if pairs < 3 || !isWordy(left) || !isWordy(right) {
		return false
	}
	// Most files draw a table row by row, and text column by column.
	all := slices.Concat(rows...)
	slices.SortFunc(all, func(a, b phrase) int { return a.drawn - b.drawn })
	crossings := 0
	for i := 1; i < len(all); i++ {
		if (all[i].Left < x) != (all[i-1].Left < x) {
			crossings++
		}
	}
	return crossings <= 1+pairs/8 || isProse(left) && isProse(right)
}

// isWordy is true if a third of the rows have a few words together.
func isWordy(rows []row) bool {
	const fewWords = 12 // bytes of letters, in which a word is about as long in any script
	wordy := 0
	for _, r := range rows {
		if slices.ContainsFunc(r, func(p phrase) bool { return letterBytes(p.Text) >= fewWords }) {
			wordy++
		}
	}
	return 3*wordy >= len(rows)
}

func letterBytes(text string) (size int) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			size += utf8.RuneLen(r)
		}
	}
	return size
}

// isProse is true of lines that mostly fill their column, and mostly go on from the line before.
func isProse(rows []row) bool {
	box := rows[0][0].Box
	for _, p := range slices.Concat(rows...) {
		box = box.Union(p.Box)
	}
	full, goingOn := 0, 0
	for _, r := range rows {
		if len(r) == 1 && r[0].width() > 0.75*box.width() && r[0].width() > 8*r[0].Height() {
			full++
		}
		if first, _ := utf8.DecodeRuneInString(r[0].Text); unicode.IsLetter(first) && !unicode.IsUpper(first) {
			goingOn++
		}
	}
	return 3*full >= 2*len(rows) && 2*goingOn >= len(rows)
}

// joinHyphenated makes a word whole again that was divided at the end of a line.
func joinHyphenated(lines []string) string {
	var text strings.Builder
	for i, line := range lines {
		start, isDivided := strings.CutSuffix(line, SoftHyphen)
		if isDivided && i+1 < len(lines) && lines[i+1] != "" {
			text.WriteString(start)
		} else {
			text.WriteString(line + "\n")
		}
	}
	return strings.ReplaceAll(text.String(), SoftHyphen, "-")
}
