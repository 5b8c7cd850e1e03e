package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mcps/mcps/duckduckgo/internal/passage"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// excerptPages is how many of a search's pages are read, all at once.
	excerptPages = 3
	// excerptSize is the most characters taken from one. It holds the longest passage, and three of them suit a small model.
	excerptSize = 2300
	// excerptTime keeps a slow site from holding up a search past the 30 seconds that some clients allow.
	excerptTime = 8 * time.Second
)

var errNoPassage = errors.New("no part of its text has the query's words")

// An excerpt is the passages of a page that best fit a query.
type excerpt struct {
	URL  string `json:"url"`
	Text string `json:"text"`
}

// excerpts reads the first of a search's pages. The notes name each that gave nothing.
func (r reader) excerpts(ctx context.Context, hits []hit, query string, room int, notes *note.List) (found []excerpt) {
	hits = hits[:min(len(hits), excerptPages)]
	ctx, cancel := context.WithTimeout(ctx, excerptTime)
	defer cancel()
	texts, problems := make([]string, len(hits)), make([]error, len(hits))
	var readers background.Workers
	for i, h := range hits {
		const aroundText = 50
		share := min(excerptSize, room/len(hits)-clip.Size(h.url)-aroundText)
		readers.Go(func() { texts[i], problems[i] = r.bestPassages(ctx, h.url, query, max(share, 1)) })
	}
	readers.Wait()
	for i, h := range hits {
		switch {
		case problems[i] == nil:
			found = append(found, excerpt{h.url, texts[i]})
		case errors.Is(problems[i], context.DeadlineExceeded):
			notes.Addf("No passages from %.100s: it took more than %v.", h.url, excerptTime)
		default:
			notes.Addf("No passages from %.100s: %.150s.", h.url, problems[i].Error())
		}
	}
	return found
}

func (r reader) bestPassages(ctx context.Context, address, query string, room int) (string, error) {
	doc, err := r.reading(ctx, fetchArgs{URL: address}) // fetch can go on from an offset in this same reading
	if err != nil {
		return "", err
	}
	found, err := passage.Find(ctx, doc.text, query)
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", errNoPassage
	}
	var parts []string
	for _, p := range found {
		part := withPlace(p)
		if clip.Size(part) > room {
			if len(parts) == 0 {
				parts = append(parts, clip.Head(part, room)+"…")
			}
			break
		}
		parts = append(parts, part)
		room -= clip.Size(part + "\n\n")
	}
	return strings.Join(parts, "\n\n"), nil
}
