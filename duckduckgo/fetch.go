package main

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcps/mcps/duckduckgo/internal/passage"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// maxPassages is how many parts of a page a query returns.
	maxPassages = 6
	// shortPage is the most characters in a page that is returned whole despite a query. Little would be saved,
	// and the rest may hold the link that leads to the answer.
	shortPage = 1000
)

type fetchArgs struct {
	URL       string `json:"url" help:"The page's address"`
	Query     string `json:"query,omitempty" help:"Return only the parts that are about these words"`
	Offset    int    `json:"offset,omitempty" alias:"start_index" min:"0" help:"Characters to skip"`
	Limit     int    `json:"limit,omitempty" alias:"max_length" default:"20000" min:"1" help:"Most characters, not results"`
	WholePage bool   `json:"whole_page,omitempty" help:"Keep menus, sidebars and comments too"`
}

type fetchResult struct {
	URL     string `json:"url"`
	Title   string `json:"title,omitempty"`
	Content string `json:"content"`
	tool.TextPage
	Note string `json:"note,omitempty"`
}

func (r reader) tool() tool.Tool {
	return tool.New(tool.Spec{
		Name:        "fetch",
		Description: "Read a web page, PDF or Office file as Markdown. A long one comes in parts.",
		Effect:      tool.Reads,
		OpenWorld:   true,
		Untrusted:   true,
	}, r.fetch)
}

func (r reader) fetch(ctx context.Context, args fetchArgs) (fetchResult, error) {
	if n := utf8.RuneCountInString(args.Query); n > maxQueryLength {
		return fetchResult{}, fmt.Errorf(`"query" has %d characters and the limit is %d; use a few keywords`, n, maxQueryLength)
	}
	doc, err := r.reading(ctx, args)
	if err != nil {
		return fetchResult{}, err
	}
	if strings.TrimSpace(args.Query) != "" && doc.text != "" {
		doc, err = doc.about(ctx, args.Query, r.timeout)
		if err != nil {
			return fetchResult{}, err
		}
	}

	result := fetchResult{URL: doc.url, Title: clip.Abbreviate(doc.title, 200), Note: doc.notes.String()}
	result.Content, result.TextPage = tool.PaginateText(doc.text, args.Offset, max(100, r.room-tool.Size(result)))
	if utf8.RuneCountInString(result.Content) > args.Limit {
		result.Content = string([]rune(result.Content)[:args.Limit])
		result.Truncated = true
		result.NextOffset = args.Offset + args.Limit
	}
	if result.Content == "" && result.Total > 0 {
		result.Note = "The offset is past the end of the page."
	}
	return result, nil
}

// reading reads a page afresh for its start, and gives its later parts from that reading, so that they fit together.
func (r reader) reading(ctx context.Context, args fetchArgs) (webDocument, error) {
	key := fmt.Sprint(args.WholePage, args.URL)
	if doc, cached := r.documents.Get(key); cached && args.Offset > 0 {
		return doc, nil
	}
	doc, err := r.read(ctx, args.URL, args.WholePage)
	if err == nil {
		r.documents.Put(key, doc)
	}
	return doc, err
}

// about returns the document cut down to the passages that best match a query.
func (d webDocument) about(ctx context.Context, query string, timeout time.Duration) (webDocument, error) {
	length := utf8.RuneCountInString(d.text)
	if length <= shortPage {
		d.notes.Addf("The page is short, so all of it is here.")
		return d, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTooSlow)
	defer cancel()
	found, err := passage.Find(ctx, d.text, query)
	if err != nil {
		return d, context.Cause(ctx)
	}
	var parts []string
	for _, p := range found[:min(len(found), maxPassages)] {
		parts = append(parts, withPlace(p))
	}
	if len(found) == 0 {
		d.notes.Addf("No part of the page has those words; try others, or leave out query to read its %d characters.", length)
	} else {
		d.notes.Addf("These are the best %d of %d matching parts, from %d characters. To read on from one, give its offset and no query.",
			len(parts), len(found), length)
	}
	d.text = strings.Join(parts, "\n\n")
	return d, nil
}

// withPlace returns a passage under its offset and its headings.
func withPlace(p passage.Passage) string {
	lines := append([]string{fmt.Sprintf("[offset %d]", p.Offset)}, p.Headings...)
	return strings.Join(append(lines, p.Text), "\n")
}
