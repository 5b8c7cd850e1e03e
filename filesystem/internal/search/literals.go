package search

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxLiterals bounds a set, since each member costs a pass over the text.
	maxLiterals = 64
	// maxProduct bounds the sets that come from multiplying out, which seldom repay their passes.
	maxProduct = 8
	// passCost is a pass over the text, counted in candidate lines per byte.
	passCost = 1e-4
)

// A literal is text to look for. With fold, its ASCII letters match in either case.
type literal struct {
	text string
	fold bool
}

// A set holds alternatives. It is nil when nothing is known.
type set []literal

// facts is what is known of an expression's matches.
type facts struct {
	whole set // every match is one of these
	part  set // every match holds one of these
}

// requiredLiterals returns literals of which every match holds one, or nil.
func requiredLiterals(tree *syntax.Regexp) set {
	var a analysis
	required := a.of(tree).best()
	if required == nil {
		return nil
	}
	return append(required, a.foreign...)
}

type analysis struct {
	// foreign holds the characters beyond ASCII that fold to letters of the
	// pattern: the Kelvin sign and the long s. A line with one is a candidate.
	foreign set
}

func (a *analysis) of(re *syntax.Regexp) facts {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return facts{whole: set{{}}}
	case syntax.OpLiteral:
		return sequence(re.Rune, func(r rune) facts { return facts{whole: a.character(r, re.Flags&syntax.FoldCase != 0)} })
	case syntax.OpCharClass:
		return facts{whole: class(re.Rune)}
	case syntax.OpCapture:
		return a.of(re.Sub[0])
	case syntax.OpConcat:
		return sequence(re.Sub, a.of)
	case syntax.OpAlternate:
		f := facts{whole: set{}, part: set{}}
		for _, sub := range re.Sub {
			branch := a.of(sub)
			f = facts{whole: union(f.whole, branch.whole), part: union(f.part, branch.best())}
		}
		return f
	case syntax.OpQuest:
		return facts{whole: union(set{{}}, a.of(re.Sub[0]).whole)}
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return facts{part: a.of(re.Sub[0]).best()}
		}
	}
	return facts{}
}

// sequence joins neighbours whose matches are all known, and keeps the best run.
func sequence[T any](items []T, of func(T) facts) facts {
	var best set
	run := set{{}}
	unbroken := true
	for _, item := range items {
		f := of(item)
		best = better(best, f.part)
		run = product(run, f.whole)
		if run == nil {
			// A new run starts with this item or, if its matches are not known, after it.
			unbroken = false
			run = f.whole
		}
		if run == nil {
			run = set{{}}
		}
		best = better(best, run)
	}
	if !unbroken {
		run = nil
	}
	return facts{whole: run, part: best}
}

func (a *analysis) character(r rune, fold bool) set {
	if r == utf8.RuneError {
		return nil // it also matches every byte that is not UTF-8
	}
	forms := set{{text: string(r)}}
	ascii := r < utf8.RuneSelf
	for other := unicode.SimpleFold(r); fold && other != r; other = unicode.SimpleFold(other) {
		form := literal{text: string(other)}
		switch {
		case !ascii:
			forms = append(forms, form)
		case other < utf8.RuneSelf:
			forms[0].fold = true
		case !slices.Contains(a.foreign, form):
			a.foreign = append(a.foreign, form)
		}
	}
	return forms
}

// class spells out a small character class, given as pairs of bounds.
func class(bounds []rune) set {
	var members set
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if r == utf8.RuneError || len(members) == maxProduct {
				return nil
			}
			members = append(members, literal{text: string(r)})
		}
	}
	return members
}

func union(a, b set) set {
	if a == nil || b == nil || len(a)+len(b) > maxLiterals {
		return nil
	}
	return slices.Concat(a, b)
}

func product(a, b set) set {
	if len(a) > 1 && len(b) > 1 && len(a)*len(b) > maxProduct {
		return nil
	}
	var joined set
	for _, first := range a {
		for _, second := range b {
			joined = append(joined, literal{first.text + second.text, first.fold || second.fold})
		}
	}
	return joined
}

func (f facts) best() set { return better(better(nil, f.part), f.whole) }

// better returns b if searching for it is cheaper, and otherwise a.
func better(a, b set) set {
	if b.cost() < a.cost() {
		return b
	}
	return a
}

// cost estimates the work per byte of text.
func (s set) cost() float64 {
	if len(s) == 0 {
		return math.Inf(1)
	}
	total := 0.0
	for _, l := range s {
		if l.text == "" {
			return math.Inf(1)
		}
		bits := 0.0 // a guess at how unlikely the literal is at a given place
		for i := range min(len(l.text), 32) {
			bits += 1 + float64(rarity(l.text[i]))/40
		}
		total += passCost + math.Exp2(-bits)
	}
	return total
}

// rarity ranks a byte by how seldom it comes in source code and prose.
func rarity(b byte) int {
	const commonest = " et\t\nrnaiso0cl,du.pf/m)(1_gx\"hb=:2vy-TSAECRI3w4{}k68OPNDL5MF97*UB;V'G[]<>z"
	if b >= 0xC0 {
		return 20 // the first byte of a character says little more than its script
	}
	if rank := strings.IndexByte(commonest, b); rank >= 0 {
		return rank
	}
	return len(commonest)
}
