package main

import (
	"fmt"
	"strings"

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
)

// renderHits fits hits in room characters, and says how many did fit. They are numbered from offset+1.
func renderHits(hits []index.Hit, args searchArgs, room int) (text string, count int) {
	var headings, details []string
	for i, hit := range hits {
		heading := fmt.Sprintf("%d. %s:%d-%d  [%s] %s", args.Offset+i+1, hit.Path, hit.Start, hit.End, hit.Kind, hit.Title)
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
		addSnippets(details[:min(len(details), hitsWithCode)], hits, terms.Parse(args.Query), min(room, codeSize))
	}
	for i := range headings {
		headings[i] += details[i]
	}
	return strings.Join(headings, "\n\n"), len(headings)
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
