package recall

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// An Entry is the key of a stored file: "<uuid>/name", or before v0.5.9 only the name.
type Entry string

// Name is the name of the file, which several entries may share.
func (e Entry) Name() string { return path.Base(string(e)) }

// HasKey reports whether the entry is of a service that can keep several files of one name.
func (e Entry) HasKey() bool { return strings.Contains(string(e), "/") }

// Indexable reports whether the service makes a file of this name searchable.
func Indexable(name string) bool {
	return slices.Contains([]string{".pdf", ".txt", ".md"}, strings.ToLower(path.Ext(name)))
}

// Entries returns the files of a collection.
func (c *Client) Entries(ctx context.Context, collection string) ([]Entry, error) {
	data, err := c.call(ctx, httpclient.Request{}, "/{}/entries", collection)
	if err != nil {
		return nil, err
	}
	var keyed struct{ Keys []Entry }
	if json.Unmarshal(data, &keyed) == nil && len(keyed.Keys) > 0 {
		return keyed.Keys, nil
	}
	return listIn[Entry](c, data, "entries")
}

// Content returns the text of a file, by its key or its name.
func (c *Client) Content(ctx context.Context, collection, entry string) (text string, chunks int, err error) {
	data, err := c.call(ctx, httpclient.Request{}, "/{}/entries/{}", collection, entry)
	if err != nil {
		return "", 0, err
	}
	var reply struct {
		Content *string
		Chunks  int `json:"chunk_count"`
	}
	if json.Unmarshal(data, &reply) != nil || reply.Content == nil {
		return "", 0, c.web.Unexpected("has no content")
	}
	return *reply.Content, reply.Chunks, nil
}

// Delete removes a file and returns those that remain. Given a key that does not
// exist, the service removes another file of the same name, so take e from Entries.
func (c *Client) Delete(ctx context.Context, collection string, e Entry) ([]Entry, error) {
	request := httpclient.Request{Method: http.MethodDelete, Body: httpclient.JSONBody(map[string]Entry{"entry": e})}
	data, err := c.call(ctx, request, "/{}/entry/delete", collection)
	if err != nil {
		return nil, err
	}
	if remaining, err := listIn[Entry](c, data, "remaining_entries"); err == nil {
		return remaining, nil
	}
	return c.Entries(ctx, collection)
}

// Upload streams a file, once. It returns the entry's key, if the service has keys, and the time.
func (c *Client) Upload(ctx context.Context, collection string, file httpclient.File, timeout time.Duration) (key, at string, err error) {
	file.Field = "file"
	request := httpclient.Request{Method: http.MethodPost, Body: httpclient.MultipartBody(nil, file), Timeout: timeout}
	data, err := c.call(ctx, request, "/{}/upload", collection)
	return textIn(data, "key"), timeIn(data, "created_at", "uploaded_at"), err
}
