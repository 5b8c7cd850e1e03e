package tool

import (
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/text/clip"
)

// PageArgs is embedded in a tool's arguments to select a page of a list.
type PageArgs struct {
	Offset int `json:"offset,omitempty" min:"0" help:"Items to skip"`
	Limit  int `json:"limit,omitempty" min:"0" help:"Most items to return"`
}

// Page is embedded in a result to say which part of a list it holds.
type Page struct {
	Count      int  `json:"count"`
	Total      int  `json:"total"`
	Truncated  bool `json:"truncated"`
	NextOffset int  `json:"next_offset,omitempty"`
}

// NewPage describes count items, starting at offset, of a list of total.
func NewPage(offset, count, total int) Page {
	page := Page{Count: count, Total: total}
	if count > 0 && offset+count < total {
		page.Truncated, page.NextOffset = true, offset+count
	}
	return page
}

// Paginate returns the page of a whole list that args asks for, ending it early
// where it would pass room characters.
func Paginate[T any](all []T, args PageArgs, room int) ([]T, Page) {
	items := all[min(args.Offset, len(all)):]
	if args.Limit > 0 {
		items = items[:min(args.Limit, len(items))]
	}
	items = Fit(items, room)
	return items, NewPage(args.Offset, len(items), len(all))
}

// Fit returns the leading items that take at most room characters. It keeps
// the first however large, so that paging always moves on.
func Fit[T any](items []T, room int) []T {
	for i, item := range items {
		room -= Size(item) + len(",")
		if room < 0 {
			return items[:max(i, 1)]
		}
	}
	return items
}

// TextPage is embedded in a result to say which part of a long text it holds.
// Its numbers count characters.
type TextPage struct {
	Total      int  `json:"total"`
	Truncated  bool `json:"truncated"`
	NextOffset int  `json:"next_offset,omitempty"`
}

// PaginateText returns as much of s, from character offset on, as takes at most room characters.
func PaginateText(s string, offset, room int) (string, TextPage) {
	rest := s[clip.Offset(s, offset):]
	part := clip.Head(rest, room)
	page := TextPage{Total: utf8.RuneCountInString(s)}
	if len(part) < len(rest) {
		page.Truncated, page.NextOffset = true, offset+utf8.RuneCountInString(part)
	}
	return part, page
}

// Size is the number of characters that v takes in a result.
func Size(v any) int { return utf8.RuneCount(jsontree.Encode(v)) }
