package recall

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/mcps/mcps/internal/httpclient"
)

// A Hit is a chunk of a file. Decoding ignores letter case, so it reads every dialect.
type Hit struct {
	ID         string         `json:"id"`
	Content    string         `json:"content"`
	Metadata   map[string]any `json:"metadata"`
	Similarity float64        `json:"similarity"`
}

// Search returns the best chunks, up to most of them.
//
// The default engine fails when it is asked for more chunks than it has, and no
// route says how many that is. So the largest number that works is found by halving.
func (c *Client) Search(ctx context.Context, collection, query string, most int) ([]Hit, error) {
	hits, failure := c.search(ctx, collection, query, most)
	possibly, surely := askedTooMany(failure)
	if !possibly {
		return hits, failure
	}
	entries, err := c.Entries(ctx, collection)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	works := 0
	fails := most
	for fails-works > 1 {
		n := (works + fails) / 2
		found, err := c.search(ctx, collection, query, n)
		switch again, _ := askedTooMany(err); {
		case again:
			fails = n
		case err != nil:
			return nil, err
		default:
			works, hits = n, found
		}
	}
	if len(hits) == 0 && !surely && slices.ContainsFunc(entries, func(e Entry) bool { return Indexable(e.Name()) }) {
		return nil, failure
	}
	return hits, nil
}

// askedTooMany reads a failed search. An old service only says that it failed.
func askedTooMany(err error) (possibly, surely bool) {
	e, ok := errors.AsType[*httpclient.Error](err)
	if !ok || e.Status != http.StatusInternalServerError {
		return false, false
	}
	surely = bytes.Contains(e.Body, []byte("nResults must be"))
	return surely || details(e.Body) == "", surely
}

func (c *Client) search(ctx context.Context, collection, query string, most int) ([]Hit, error) {
	body := httpclient.JSONBody(map[string]any{"query": query, "max_results": most})
	data, err := c.call(ctx, httpclient.Request{Method: http.MethodPost, Body: body, Harmless: true}, "/{}/search", collection)
	if err != nil {
		return nil, err
	}
	return listIn[Hit](c, data, "results")
}
