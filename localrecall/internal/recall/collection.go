package recall

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// Collections returns the names of the collections, in order.
func (c *Client) Collections(ctx context.Context) ([]string, error) {
	_, data, err := c.discover(ctx)
	if err != nil {
		return nil, err
	}
	names, err := listIn[string](c, data, "collections")
	slices.Sort(names)
	return names, err
}

// Create makes a collection, or leaves one that exists as it is. It returns the time.
func (c *Client) Create(ctx context.Context, name string) (string, error) {
	data, err := c.call(ctx, httpclient.Request{Method: http.MethodPost, Body: httpclient.JSONBody(map[string]string{"name": name})}, "")
	return timeIn(data, "created_at"), err
}

// Reset empties a collection and returns the time.
func (c *Client) Reset(ctx context.Context, name string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// The service's reset deletes the collection, so a caller that leaves must not stop us halfway.
	ctx = context.WithoutCancel(ctx)
	data, err := c.call(ctx, httpclient.Request{Method: http.MethodPost}, "/{}/reset", name)
	if err != nil {
		return "", err
	}
	if _, err := c.Create(ctx, name); err != nil {
		return "", fmt.Errorf("%q was deleted but could not be made again, so call create_collection: %w", name, err)
	}
	return timeIn(data, "reset_at"), nil
}

// timeIn returns the service's time or, since two dialects give none, ours.
func timeIn(data json.RawMessage, keys ...string) string {
	return cmp.Or(textIn(data, keys...), time.Now().UTC().Format(time.RFC3339))
}
