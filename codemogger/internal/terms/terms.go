// Package terms turns code, and questions about it, into the terms of an index.
package terms

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/search/words"
)

const (
	// maxKnown bounds a Splitter's memory.
	maxKnown = 50_000
	// maxNumber is the longest number that is a term. Longer ones are data.
	maxNumber = 6
)

// An Identifier is a word of code.
type Identifier struct {
	// Terms has the stem of each part, then any others by which it is found, such as that of the parts joined.
	Terms []string
	Parts int
}

// A Splitter is for one goroutine.
type Splitter struct {
	stemmer words.Stemmer
	known   map[string]Identifier
}

// Identifiers yields those of a text.
func (s *Splitter) Identifiers(text string) iter.Seq[Identifier] {
	return func(yield func(Identifier) bool) {
		for written := range strings.FieldsFuncSeq(text, isSeparator) {
			if isDigit(rune(written[0])) && len(written) > maxNumber &&
				!strings.ContainsFunc(written, func(r rune) bool { return r >= utf8.RuneSelf }) {
				continue
			}
			id, ok := s.known[written]
			if !ok {
				if len(s.known) == 0 || len(s.known) == maxKnown {
					s.known = map[string]Identifier{}
					s.stemmer = words.Stemmer{}
				}
				written = strings.Clone(written)
				id = s.split(written)
				s.known[written] = id
			}
			if !yield(id) {
				return
			}
		}
	}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isSeparator(r rune) bool {
	if r < utf8.RuneSelf {
		return r != '_' && !isDigit(r) && (r|' ' < 'a' || r|' ' > 'z')
	}
	return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
}

// parts returns the words that an identifier is made of.
func parts(written string) (all []words.Word) {
	for part := range strings.SplitSeq(written, "_") {
		found := words.Split(part)
		// A word in camel case comes whole before its parts.
		if len(found) > 1 && found[0].Text == part {
			found = found[1:]
		}
		all = append(all, found...)
	}
	return all
}

func (s *Splitter) split(written string) Identifier {
	var (
		id     Identifier
		joined strings.Builder
		others []string
	)
	for _, w := range parts(written) {
		id.Terms = append(id.Terms, s.stemmer.Stem(w))
		if w.Kind == words.Plain {
			joined.WriteString(w.Form)
		}
		if letters := strings.TrimRightFunc(w.Form, isDigit); letters != w.Form && len(letters) > 2 {
			others = append(others, s.stem(letters))
		}
	}
	id.Parts = len(id.Terms)
	if id.Parts > 1 && joined.Len() > 0 && joined.Len() <= maxJoined {
		others = append(others, s.stem(joined.String()))
	}
	id.Terms = slices.Concat(id.Terms, others)
	return id
}

// maxJoined is the longest identifier that is also a term as a whole.
const maxJoined = 80

func (s *Splitter) stem(form string) string { return s.stemmer.Stem(words.Word{Form: form}) }

// Symbol returns a name as it is compared: readFile and read_file are the same.
func Symbol(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r != '.' && isSeparator(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// AsProse returns the words of some code, each once. A small model knows "parse config", but
// not parseConfig, and would spend most of the little that it reads on punctuation and repeats.
func AsProse(code string) string {
	var prose []string
	seen := map[string]bool{}
	for written := range strings.FieldsFuncSeq(code, isSeparator) {
		for _, w := range parts(written) {
			if w.Kind != words.Character && !seen[w.Form] {
				seen[w.Form] = true
				prose = append(prose, w.Text)
			}
		}
	}
	return strings.Join(prose, " ")
}
