package search

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/filesystem/internal/text"
)

// A Replacer puts a text in place of each match of a pattern.
type Replacer struct {
	pattern *Pattern
	pieces  []piece
}

// A piece of the new text is plain, or what a group matched.
type piece struct {
	text  string
	group int // -1 for plain text
}

// NewReplacer reads $1, ${1}, ${name} and \1 as groups and $$ as $, unless the pattern is
// literal. A $ before a word that names no group is plain text, as it is in most code.
func NewReplacer(p *Pattern, template string) (*Replacer, error) {
	r := &Replacer{pattern: p}
	plain := func(text string) { r.pieces = append(r.pieces, piece{text, -1}) }
	if p.options.Literal {
		plain(template)
		return r, nil
	}
	groups := p.regexp.NumSubexp()
	if p.options.Word {
		groups--
	}
	done := 0
	for _, at := range regexp.MustCompile(`\$\$|\$\d+|\$\w+|\$\{\w+\}|\\\\|\\[1-9]`).FindAllStringIndex(template, -1) {
		plain(template[done:at[0]])
		done = at[1]
		reference := template[at[0]:at[1]]
		name := strings.Trim(reference, `$\{}`)
		group, err := strconv.Atoi(name)
		if err != nil {
			group = p.regexp.SubexpIndex(name)
		}
		switch {
		case reference == "$$":
			plain("$")
		case group < 0, group > groups && reference[0] == '\\':
			plain(reference)
		case group > groups:
			return nil, fmt.Errorf(`"new" has %s, but "pat" has no such group; write $$ for a dollar sign, or set "literal"`, reference)
		default:
			r.pieces = append(r.pieces, piece{group: group})
		}
	}
	plain(template[done:])
	return r, nil
}

// Apply replaces every match in a document, and returns how many there were.
func (r *Replacer) Apply(ctx context.Context, document *text.Document) (count int, err error) {
	shown := document.Shown()
	parts := strings.Lines(shown)
	if r.pattern.spansLines {
		parts = func(yield func(string) bool) { yield(shown) }
	}
	var stopped error
	err = document.Replace(func(yield func(text.Replacement) bool) {
		end := 0
		for part := range parts {
			start := end
			end += len(part)
			if !r.pattern.spansLines {
				part = strings.TrimSuffix(part, "\n")
			}
			matches, err := r.matches(part)
			stopped = errors.Join(err, ctx.Err())
			if stopped != nil {
				return
			}
			for _, match := range matches {
				count++
				if !yield(text.Replacement{Start: start + match[0], End: start + match[1], New: r.expand(part, match)}) {
					return
				}
			}
		}
	})
	return count, errors.Join(err, stopped)
}

// matches returns the bounds of each match in s, and of its groups.
func (r *Replacer) matches(s string) ([][]int, error) {
	all := r.pattern.regexp.FindAllStringSubmatchIndex(s, maxMatches+1)
	if len(all) > maxMatches {
		return nil, errors.New("it has over a million matches in one line, or for one pattern that spans lines")
	}
	if !r.pattern.options.Word {
		return all, nil
	}
	words := all[:0]
	for _, match := range all {
		match[1] = match[len(match)-2] // without the character that follows
		if before, _ := utf8.DecodeLastRuneInString(s[:match[0]]); !text.IsWord(before) {
			words = append(words, match)
		}
	}
	return words, nil
}

func (r *Replacer) expand(s string, match []int) string {
	if len(r.pieces) == 1 {
		return r.pieces[0].text
	}
	var expanded strings.Builder
	for _, p := range r.pieces {
		switch {
		case expanded.Len() > text.MaxSize: // which the document will refuse
		case p.group < 0:
			expanded.WriteString(p.text)
		case match[2*p.group] >= 0:
			expanded.WriteString(s[match[2*p.group]:match[2*p.group+1]])
		}
	}
	return expanded.String()
}
