package x

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// MaxPage is the most items that one request gets.
const MaxPage = 100

// A Feed is a list that X gives in pages.
type Feed struct {
	path  httpclient.Path
	query url.Values
	need  access
	least int // the smallest page that X serves
}

// A Want says which part of a Feed to read.
type Want struct {
	Count int
	Room  int    // characters that the items may take
	Token string // a Page's Next, or "" for the start
}

// A Page is part of a Feed.
type Page[T any] struct {
	Items    []T
	Next     string
	Warnings string // errors that came with the items
}

// A cursor is a place in a Feed. X's tokens stand only between its pages. When
// fewer items are returned than a page holds, the cursor names that page and
// the last item returned. X does not bill an item twice in a day.
type cursor struct {
	token string
	size  int
	after string
}

var errToken = errors.New(`"pagination_token" is not a next_token of this tool; leave it out to start again`)

func parseCursor(text string) (cursor, error) {
	parts := strings.SplitN(text, "~", 3)
	if len(parts) == 1 {
		return cursor{token: text}, nil
	}
	size, err := strconv.Atoi(parts[0])
	if len(parts) != 3 || err != nil || size < 1 || size > MaxPage || parts[1] == "" {
		return cursor{}, errToken
	}
	return cursor{parts[2], size, parts[1]}, nil
}

func (c cursor) String() string { return fmt.Sprintf("%d~%s~%s", c.size, c.after, c.token) }

// read makes one request for a feed of Wire values, and converts them.
func read[Wire any, T interface{ id() string }](
	ctx context.Context, c *Client, feed Feed, want Want, convert func(Wire, includes) T,
) (page Page[T], err error) {
	at, err := parseCursor(strings.TrimSpace(want.Token))
	if err != nil {
		return page, err
	}
	at.size = min(max(at.size, want.Count, feed.least), MaxPage)
	query := maps.Clone(feed.query)
	query.Set("max_results", strconv.Itoa(at.size))
	if at.token != "" {
		query.Set("pagination_token", at.token)
	}
	var data []Wire
	reply, err := c.call(ctx, feed.need, httpclient.Request{Path: feed.path, Query: query}, &data)
	if err != nil {
		return page, err
	}
	var items []T
	for _, wire := range data {
		items = append(items, convert(wire, reply.Includes))
	}
	if at.after != "" {
		items = items[slices.IndexFunc(items, func(item T) bool { return item.id() == at.after })+1:]
	}
	page = Page[T]{Items: tool.Fit(items[:min(want.Count, len(items))], want.Room), Warnings: clip.Abbreviate(describe(reply.Errors), 300)}
	if n := len(page.Items); n < len(items) {
		at.after = page.Items[n-1].id()
		page.Next = at.String()
	} else if reply.Meta != nil {
		page.Next = reply.Meta.NextToken
	}
	return page, nil
}
