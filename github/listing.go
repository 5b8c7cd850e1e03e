package main

import (
	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	perPage  = 100
	maxPages = 30 // GitHub itself lists no more files than these hold
)

// A lister gets one page of a list from GitHub, as our own types.
type lister[T any] func(github.ListOptions) ([]T, *github.Response, error)

// A listing is the part of a list that starts at offset.
type listing[T any] struct {
	items         []T
	offset, total int
	more          bool // GitHub has items after these
}

// read gets the items that page asks for, stopping once they fill room. count is
// the list's length if GitHub has stated it: an empty list then costs no request.
func (list lister[T]) read(page tool.PageArgs, count *int, room int) (listing[T], error) {
	l := listing[T]{offset: page.Offset}
	if count != nil {
		l.total = *count
		if l.offset >= l.total {
			return l, nil
		}
	}
	options := github.ListOptions{Page: page.Offset/perPage + 1, PerPage: perPage}
	skip := page.Offset % perPage
	for range maxPages {
		items, resp, err := list(options)
		if err != nil {
			return l, err
		}
		items = items[min(skip, len(items)):]
		l.items = append(l.items, items...)
		l.more = resp.NextPage > options.Page
		room -= tool.Size(items)
		if !l.more || room <= 0 || page.Limit > 0 && len(l.items) >= page.Limit {
			break
		}
		options.Page = resp.NextPage
		skip = 0
	}
	if len(l.items) > 0 {
		l.total = max(l.total, l.offset+len(l.items))
	}
	return l.first(page.Limit), nil
}

// all gets a whole list, for one that must be filtered or counted here.
func (list lister[T]) all() ([]T, error) {
	l, err := list.read(tool.PageArgs{}, nil, maxPages<<20)
	return l.items, err
}

// partOf is the listing that page asks for, of a list that is at hand.
func partOf[T any](all []T, page tool.PageArgs) listing[T] {
	return listing[T]{items: all[min(page.Offset, len(all)):], offset: page.Offset, total: len(all)}.first(page.Limit)
}

// first keeps n items, or all of them if n is 0.
func (l listing[T]) first(n int) listing[T] {
	if n > 0 && n < len(l.items) {
		l.items = l.items[:n]
		l.more = true
	}
	return l
}

// fit returns the items that room holds, and where they stand in the list.
func (l listing[T]) fit(room int) ([]T, tool.Page) {
	l = l.first(len(tool.Fit(l.items, room)))
	page := tool.Page{Count: len(l.items), Total: l.total}
	if l.more && len(l.items) > 0 {
		page.Truncated = true
		page.NextOffset = l.offset + len(l.items)
	}
	return l.items, page
}

// convert makes a lister's result of go-github's.
func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}
