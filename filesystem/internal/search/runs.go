package search

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// maxRun is the most bytes in a run, and maxSteps the most nodes of an expression that are looked at for runs.
	maxRun   = 32
	maxSteps = 4096
	// maxRuns bounds the alternatives, beyond which a sieve lets too much through.
	maxRuns = 32
)

// A byteSet has the bytes that may stand at one place of a match.
type byteSet [4]uint64

func (s *byteSet) add(b byte)      { s[b/64] |= 1 << (b % 64) }
func (s *byteSet) has(b byte) bool { return s[b/64]>>(b%64)&1 != 0 }

// chance guesses how often a byte of a text is in the set.
func (s *byteSet) chance() float64 {
	total := 0.0
	for b := range math.MaxUint8 + 1 {
		if s.has(byte(b)) {
			total += chanceOf(byte(b))
		}
	}
	return min(total, 1)
}

// chanceOf is a curve over the ranks of rarity, from about one byte in twelve down to one in two thousand.
func chanceOf(b byte) float64 { return 0.08 * math.Exp(-float64(rarity(b))/15) }

// A run is what some bytes in a row must be. Unlike a literal, it can stand for [0-9]{4}-.
type run []byteSet

func (r run) starts(text []byte) bool {
	if len(text) < len(r) {
		return false
	}
	for i := range r {
		if !r[i].has(text[i]) {
			return false
		}
	}
	return true
}

// chance guesses how often the run starts at a byte of a text.
func (r run) chance() float64 {
	product := 1.0
	for i := range r {
		product *= r.weight(i, r[:i])
	}
	return product
}

// weight is the chance of one place, given some others. Digits and capitals come in crowds, so a set that is repeated says less.
func (r run) weight(place int, others run) float64 {
	if slices.Contains(others, r[place]) {
		return math.Sqrt(r[place].chance())
	}
	return r[place].chance()
}

func chanceOfAny(runs []run) float64 {
	if runs == nil {
		return math.Inf(1)
	}
	total := 0.0
	for _, r := range runs {
		total += r.chance()
	}
	return total
}

// requiredRuns returns runs of which every match holds one, or nil.
func requiredRuns(tree *syntax.Regexp) []run {
	steps := 0
	f := runFinder{steps: &steps}
	return f.bestOf(tree)
}

// A runFinder goes through an expression from left to right.
type runFinder struct {
	current run
	best    []run
	steps   *int
}

func (f *runFinder) bestOf(re *syntax.Regexp) []run {
	f.read(re)
	f.end()
	return f.best
}

func (f *runFinder) offer(runs []run) {
	if chanceOfAny(runs) < chanceOfAny(f.best) {
		f.best = runs
	}
}

// end closes the current run, where what follows has no fixed width.
func (f *runFinder) end() {
	if len(f.current) > 0 {
		f.offer([]run{f.current})
	}
	f.current = nil
}

func (f *runFinder) add(s byteSet) {
	if len(f.current) == maxRun {
		f.end()
	}
	f.current = append(f.current, s)
}

func (f *runFinder) read(re *syntax.Regexp) {
	*f.steps++
	if *f.steps > maxSteps {
		f.end()
		return
	}
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
	case syntax.OpLiteral:
		for _, r := range re.Rune[:min(len(re.Rune), maxSteps)] {
			f.readCharacter(r, re.Flags&syntax.FoldCase != 0)
		}
		if len(re.Rune) > maxSteps {
			f.end()
		}
	case syntax.OpCharClass:
		f.readClass(re.Rune)
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range re.Sub {
			f.read(sub)
		}
	case syntax.OpPlus:
		f.readRepeat(re.Sub[0], 1, false)
	case syntax.OpRepeat:
		f.readRepeat(re.Sub[0], min(re.Min, maxRun), re.Min == re.Max && re.Min <= maxRun)
	case syntax.OpAlternate:
		f.end()
		f.readBranches(re.Sub)
	default:
		f.end()
	}
}

// readRepeat knows that a repeat starts with its least number of copies, and also ends with them.
func (f *runFinder) readRepeat(sub *syntax.Regexp, least int, exact bool) {
	for range least {
		f.read(sub)
	}
	if exact {
		return
	}
	f.end()
	for range least {
		f.read(sub)
	}
}

func (f *runFinder) readBranches(branches []*syntax.Regexp) {
	var all []run
	for _, branch := range branches {
		inner := runFinder{steps: f.steps}
		runs := inner.bestOf(branch)
		all = append(all, runs...)
		if runs == nil || len(all) > maxRuns {
			return
		}
	}
	f.offer(all)
}

func (f *runFinder) readCharacter(r rune, fold bool) {
	bounds := []rune{r, r}
	for other := unicode.SimpleFold(r); fold && other != r; other = unicode.SimpleFold(other) {
		bounds = append(bounds, other, other)
	}
	// RuneError also matches every byte that is not UTF-8.
	if len(bounds) > 2 || r == utf8.RuneError {
		f.readClass(bounds)
		return
	}
	for _, b := range []byte(string(r)) {
		var s byteSet
		s.add(b)
		f.add(s)
	}
}

// readClass takes pairs of bounds. Beyond ASCII, characters differ in width.
func (f *runFinder) readClass(bounds []rune) {
	if len(bounds) == 0 || slices.Max(bounds) >= utf8.RuneSelf {
		f.end()
		return
	}
	var s byteSet
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			s.add(byte(r))
		}
	}
	f.add(s)
}
