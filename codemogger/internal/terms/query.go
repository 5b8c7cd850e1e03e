package terms

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/search/words"
)

// maxWords is how many words of a query count.
const maxWords = 32

// A Query is a question taken apart.
type Query struct {
	Words []Word
	// Joined are the terms of neighbouring words written as one, as a name would have them.
	Joined []string
	// Symbols are the names that it seems to mention, with "." after an owner.
	Symbols []string
	// OnlySymbol is set if it is nothing but one name.
	OnlySymbol bool
	// Cut is set if it has more words than count.
	Cut bool
}

// A Word is one that says something about the subject.
type Word struct {
	Form, Stem string
	// Short holds the stems of its usual abbreviations, or of what it abbreviates. Akin holds those of words for the same thing.
	Short, Akin []string
}

// Parse takes a query apart.
func Parse(text string) (q Query) {
	var (
		s     Splitter
		all   []words.Word
		typed []string
	)
	for written := range strings.FieldsFuncSeq(text, isSeparator) {
		found := parts(written)
		all = append(all, found...)
		if len(found) > 2 {
			q.Joined = append(q.Joined, s.stem(Symbol(written)))
		}
		typed = append(typed, strings.ReplaceAll(written, "_", " "))
	}
	significant := map[string]bool{}
	for _, w := range words.Query(strings.Join(typed, " ")) {
		significant[w.Form] = true
	}
	previous := ""
	for _, w := range all {
		if len(q.Words) == maxWords || len(q.Joined) > 2*maxWords {
			q.Cut = true
			break
		}
		if w.Kind == words.Plain && previous != "" {
			q.Joined = append(q.Joined, s.stem(previous+w.Form))
		}
		stem := s.stemmer.Stem(w)
		if !significant[w.Form] || w.Form == "s" && len(all) > 1 {
			continue
		}
		previous = w.Form
		if !slices.ContainsFunc(q.Words, func(known Word) bool { return known.Stem == stem }) {
			q.Words = append(q.Words, Word{w.Form, stem, s.related(abbreviations, w.Form), s.related(synonyms, w.Form)})
		}
	}
	q.Joined = slices.Compact(slices.Sorted(slices.Values(q.Joined)))
	q.findSymbols(text)
	return q
}

func (q *Query) findSymbols(text string) {
	fields := strings.Fields(strings.NewReplacer("::", ".", "->", ".", "#", ".", `\`, ".").Replace(text))
	// People ask for "func Open" and "class Session" too.
	if len(fields) == 2 &&
		slices.Contains(strings.Fields("func function def fn class struct type interface enum trait method const"), fields[0]) {
		fields = fields[1:]
	}
	q.OnlySymbol = len(fields) == 1
	for i, field := range fields[:min(len(fields), maxWords)] {
		name := strings.TrimFunc(field, isSeparator)
		inner := strings.TrimLeftFunc(name, unicode.IsUpper)
		marked := strings.ContainsAny(name, "_.") || strings.ContainsAny(field, "`(") || strings.ContainsFunc(inner, unicode.IsUpper)
		// A capital inside a sentence marks a name, unless it is an acronym.
		capital := inner != name && inner != "" && (i > 0 || len(name)-len(inner) > 1)
		if name != "" && (q.OnlySymbol || marked || capital) {
			q.Symbols = append(q.Symbols, name)
		}
	}
}

// related returns the stems of the words that share a line of a table with form.
func (s *Splitter) related(table, form string) (stems []string) {
	own := s.stem(form)
	for line := range strings.Lines(table) {
		group := strings.Fields(line)
		if !slices.ContainsFunc(group, func(word string) bool { return word[0] == form[0] && s.stem(word) == own }) {
			continue
		}
		for _, word := range group {
			if stem := s.stem(word); stem != own && !slices.Contains(stems, stem) {
				stems = append(stems, stem)
			}
		}
	}
	return stems
}
