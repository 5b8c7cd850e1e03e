package index

import (
	"cmp"
	"encoding/json"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/terms"
)

// A sort groups the kinds of chunk that rank alike.
type sort uint8

const (
	routine sort = iota
	typeSort
	value
	wrapper // bears the name of something that is defined elsewhere, as an impl or a constructor does
	loose
	inlineTest
)

func sortOf(c chunk.Chunk) sort {
	switch {
	case c.Kind == "test",
		slices.Contains(c.Doc, "#[test]"),
		slices.Contains(c.Doc, "#[tokio::test]"),
		slices.Contains(c.Doc, "#[cfg(test)]"):
		return inlineTest
	case c.Name == c.Owner && c.Kind == "method":
		return wrapper
	case c.Kind == chunk.Loose:
		return loose
	}
	switch c.Kind {
	case "function", "method", "macro", "section":
		return routine
	case "variable", "const", "static", "property":
		return value
	case "impl", "namespace":
		return wrapper
	}
	return typeSort
}

// An analyser is for one goroutine.
type analyser struct {
	splitter terms.Splitter
	places   map[string]int // of each term in postings
	postings []posting
}

func (a *analyser) analyse(f *file, language *chunk.Language, text string) analysis {
	out := analysis{file: f}
	folder, name := path.Split(f.relative())
	chunks, reading := language.Read(text)
	for _, c := range chunks {
		p := piece{Text: int64(xxhash.Sum64String(embedded(f, c))), Sort: sortOf(c)}
		p.NameWords = uint8(min(a.flag(c.Name, inName), math.MaxUint8))
		a.flag(c.Owner, inOwner)
		a.flag(strings.TrimSuffix(name, path.Ext(name)), inFileName)
		a.flag(folder, inFolder)
		if !language.Prose && c.Name != "" {
			for _, symbol := range append([]string{c.Name, c.Title()}, c.Also...) {
				*a.at(symbolMark + terms.Symbol(symbol)) = inName
				*a.at(spelledMark + symbol) = inName
			}
		}
		for _, member := range c.Members {
			*a.at(memberMark + member.Name) = inName
			*a.at(memberMark + c.Name + "." + member.Name) = inName
		}
		one := analysedChunk{name: a.take()}
		p.Doc = a.count(c.Doc, docShift, maxDoc)
		p.Code = a.count(c.Code, codeShift, maxCode)
		a.flag(c.Summary(), inSummary)
		one.text = a.take()
		head := Head{c.Kind, cmp.Or(c.Title(), name), c.Start, c.Line, c.End, reading != chunk.Parsed}
		one.head, _ = json.Marshal(head) // it has only strings and numbers
		f.pieces = append(f.pieces, p)
		out.chunks = append(out.chunks, one)
		out.postings += len(one.name) + len(one.text)
	}
	f.derive(language)
	return out
}

// embedded returns the text that stands for a chunk's meaning. What says the most comes first.
func embedded(f *file, c chunk.Chunk) string {
	const lines = 40
	heading := []string{strings.TrimSuffix(f.relative(), path.Ext(f.Path)), c.Title()}
	doc := c.Doc[:min(len(c.Doc), lines/4)]
	code := c.Code[:min(len(c.Code), lines)]
	return strings.Join(slices.Concat(heading, doc, code), "\n")
}

// at returns the number that goes with a term.
func (a *analyser) at(term string) *int {
	place, ok := a.places[term]
	if !ok {
		if a.places == nil {
			a.places = map[string]int{}
		}
		place = len(a.postings)
		a.places[term] = place
		a.postings = append(a.postings, posting{term: term})
	}
	return &a.postings[place].value
}

// take returns the postings of a field, and starts the next.
func (a *analyser) take() []posting {
	all := slices.Clone(a.postings)
	for _, p := range all {
		delete(a.places, p.term) // quicker than clear, once a large chunk has grown the map
	}
	a.postings = a.postings[:0]
	return all
}

// flag marks the terms of a text, and counts its words.
func (a *analyser) flag(text string, flag int) (length int) {
	for id := range a.splitter.Identifiers(text) {
		for _, term := range id.Terms {
			*a.at(term) |= flag
		}
		length += id.Parts
	}
	return length
}

// count counts each term of some lines, up to most, in the bits from shift on. It returns the number of words.
func (a *analyser) count(lines []string, shift, most int) uint16 {
	length := 0
	for _, line := range lines {
		for id := range a.splitter.Identifiers(line) {
			for _, term := range id.Terms {
				if value := a.at(term); *value>>shift&most < most {
					*value += 1 << shift
				}
			}
			length += id.Parts
		}
	}
	return uint16(min(length, math.MaxUint16))
}
