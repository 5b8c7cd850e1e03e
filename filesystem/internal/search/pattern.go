// Package search finds the lines that match a regular expression. It looks for
// literals that every match must hold, and runs the expression only on the
// lines that have one.
package search

import (
	"bytes"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
)

// ErrSpansLines is for a pattern that can only match a line break.
var ErrSpansLines = errors.New("it holds a line break, but lines are searched one at a time")

// A Pattern can be shared by goroutines.
type Pattern struct {
	regexp *regexp.Regexp
	// needles is empty if any line may match.
	needles []needle
}

// Compile takes the syntax of package regexp.
func Compile(expression string, ignoreCase bool) (*Pattern, error) {
	flags := syntax.Perl
	prefix := ""
	if ignoreCase {
		flags |= syntax.FoldCase
		prefix = "(?i)"
	}
	tree, err := syntax.Parse(expression, flags)
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(prefix + expression)
	if err != nil {
		return nil, err
	}
	p := &Pattern{regexp: compiled}
	for _, l := range requiredLiterals(tree) {
		p.needles = append(p.needles, newNeedle(l))
	}
	withinLine := func(n needle) bool { return !bytes.ContainsRune(n.text, '\n') }
	if len(p.needles) > 0 && !slices.ContainsFunc(p.needles, withinLine) {
		return nil, ErrSpansLines
	}
	return p, nil
}

// Index returns where the first match in a line starts, or 0.
func (p *Pattern) Index(line []byte) int {
	if at := p.regexp.FindIndex(line); at != nil {
		return at[0]
	}
	return 0
}
