package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/index"
	"github.com/mcps/mcps/codemogger/internal/terms"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// Only the first hits of a page come with code, and they share codeSize characters: the answer is nearly always
	// among them, and ten hits then stay under 5,000.
	hitsWithCode = 3
	codeSize     = 2700
	maxSignature = 120
	// wholeSize is the most characters of a definition that was asked for by its name: about 400 lines.
	wholeSize = 16000
)

// renderHits fits hits in room characters, and says how many did fit. They are numbered from offset+1.
func renderHits(hits []index.Hit, args searchArgs, root string, room int) (text string, count int) {
	var headings, details []string
	for i, hit := range hits {
		heading := fmt.Sprintf("%d. %s:%d-%d  [%s] %s", args.Offset+i+1, from(root, hit.Path), hit.Start, hit.End, hit.Kind, hit.Title)
		signature := "\n   " + clip.Abbreviate(strings.TrimSpace(hit.Lines[hit.Line-hit.Start]), maxSignature)
		size := clip.Size(heading + signature + "\n\n")
		if size > room && i > 0 {
			break
		}
		headings = append(headings, heading)
		details = append(details, signature)
		room -= size
	}
	if args.IncludeSnippet {
		query := terms.Parse(args.Query)
		withCode := details[:min(len(details), hitsWithCode)]
		if isNamed(hits[0], query) {
			addDefinitions(withCode, hits, query, room)
		} else {
			addSnippets(withCode, hits, query, min(room, codeSize))
		}
	}
	for i := range headings {
		headings[i] += details[i]
	}
	return strings.Join(headings, "\n\n"), len(headings)
}

// from returns a path as it is shown: from a root, or whole if there is none.
func from(root, path string) string {
	if relative, err := filepath.Rel(root, path); root != "" && err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}

// isNamed reports whether the query is nothing but the hit's name.
func isNamed(hit index.Hit, query terms.Query) bool {
	if !query.OnlySymbol || len(query.Symbols) == 0 || hit.Kind == chunk.Loose {
		return false
	}
	last := func(name string) string { return terms.Symbol(name[strings.LastIndex(name, ".")+1:]) }
	return last(hit.Title) == last(query.Symbols[0])
}

// addDefinitions gives the first hit whole, and its namesakes if they are short. The rest only use the name, and get no code.
func addDefinitions(details []string, hits []index.Hit, query terms.Query, room int) {
	const cutNote = "\nIt is too long to show whole; its file's outline has its parts and their lines."
	room = min(room, wholeSize)
	code := whole(hits[0])
	if clip.Size(code) > room {
		code = cmp.Or(snippet(hits[0], query, min(room, codeSize)-len(cutNote)), details[0]) + cutNote
	}
	details[0] = code
	room = min(room, codeSize) - clip.Size(code)
	for i := 1; i < len(details); i++ {
		if code := whole(hits[i]); isNamed(hits[i], query) && clip.Size(code) <= room {
			details[i] = code
			room -= clip.Size(code)
		}
	}
}

// addSnippets puts code in the place of signatures. Each hit may take half of the room that is left, and the last all of it.
func addSnippets(details []string, hits []index.Hit, query terms.Query, room int) {
	for i := range details {
		share := room / min(2, len(details)-i)
		if code := snippet(hits[i], query, share); code != "" {
			details[i] = code
			room -= clip.Size(code)
		}
	}
}

// ending returns the notes as the last paragraph of a reply.
func ending(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return "\n\n" + strings.Join(notes, "\n")
}
