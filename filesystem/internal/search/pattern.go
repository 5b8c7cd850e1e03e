// Package search finds the lines that match a regular expression. It looks for
// literals or runs of classes that every match must hold, rules out more lines with an automaton,
// and runs the expression only on those that are left.
package search

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Options say how to read an expression.
type Options struct {
	IgnoreCase bool
	// Literal takes it as plain text.
	Literal bool
	// Multiline lets a match span lines, and a dot match a line break.
	Multiline bool
	// Word leaves out of Replacements the matches that have a letter, digit or _ beside them.
	Word bool
}

// A Pattern can be shared by goroutines.
type Pattern struct {
	options Options
	regexp  *regexp.Regexp
	program *syntax.Prog
	// needles is empty if any line may match.
	needles []needle
	// sieve is set if it finds lines sooner than the needles or the automaton.
	sieve *sieve
	// spansLines means that the expression is run on whole files.
	spansLines bool
}

// Compile takes the syntax of package regexp. An expression that asks for a line break spans lines without being told to.
func Compile(expression string, options Options) (*Pattern, error) {
	if options.Literal {
		expression = regexp.QuoteMeta(strings.ReplaceAll(expression, "\r\n", "\n"))
	}
	flags := syntax.Perl &^ syntax.OneLine
	prefix := "(?m)"
	if options.IgnoreCase {
		flags |= syntax.FoldCase
		prefix += "(?i)"
	}
	if options.Multiline {
		flags |= syntax.DotNL
		prefix += "(?s)"
	}
	tree, err := syntax.Parse(expression, flags)
	if err != nil {
		return nil, err
	}
	p := &Pattern{options: options, spansLines: options.Multiline || asksForLineBreak(tree)}
	p.program, err = syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	for _, l := range requiredLiterals(tree) {
		p.needles = append(p.needles, newNeedle(l))
	}
	if slices.ContainsFunc(p.needles, isInMostLines) {
		p.needles = nil // the automaton alone is quicker
	}
	if runs := requiredRuns(tree); runs != nil && canSift() {
		if s := newSieve(runs); s.cost() < costOf(p.needles) {
			p.sieve = s
		}
	}
	if options.Word {
		// RE2 cannot look ahead, so a last group takes the character after the word.
		expression = "(?:" + tree.String() + `)([^\pL\pN\pM_]|$)`
		prefix = ""
	}
	p.regexp, err = regexp.Compile(prefix + expression)
	return p, err
}

// asksForLineBreak finds \n, [\r\n], [\s\S] and a dot under (?s). A wide class such as \s or [^a] only allows one.
func asksForLineBreak(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpLiteral:
		return slices.Contains(tree.Rune, '\n')
	case syntax.OpCharClass:
		return slices.Equal(tree.Rune, []rune{'\n', '\n', '\r', '\r'}) || slices.Equal(tree.Rune, []rune{0, unicode.MaxRune})
	}
	return slices.ContainsFunc(tree.Sub, asksForLineBreak)
}

// SpansLines reports whether a match may have several lines.
func (p *Pattern) SpansLines() bool { return p.spansLines }

// Index returns where the first match in a line starts, or 0.
func (p *Pattern) Index(line []byte) int {
	if at := p.regexp.FindIndex(line); at != nil {
		return at[0]
	}
	return 0
}
