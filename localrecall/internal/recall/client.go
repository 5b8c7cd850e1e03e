// Package recall is a client of LocalRecall's three dialects: the present one with
// its envelope, the bare one up to v0.5.2, and the one built into LocalAI.
package recall

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/mcps/mcps/internal/httpclient"
)

const (
	standalone = "/api/collections"
	inLocalAI  = "/api/agents/collections"
	maxReply   = 64 << 20
	maxName    = 200
)

// A Client calls one LocalRecall. It is safe for concurrent use.
type Client struct {
	web    *httpclient.Client
	prefix *httpclient.Cache[string]
}

// New returns a Client of the service at s.URL.
func New(s httpclient.Service) *Client {
	s.Name = "LocalRecall"
	s.Header = httpclient.Bearer(s.Key)
	s.MaxReply = maxReply
	s.Explain = explain
	return &Client{web: httpclient.New(s), prefix: httpclient.NewCache[string](1, time.Minute)}
}

func explain(e *httpclient.Error) {
	if cause := details(e.Body); cause != "" {
		e.Detail += ": " + cause
	}
	// It answers 500 to much that is wrong with a request, so that is no outage to wait out.
	if e.Status == http.StatusInternalServerError || e.Status == http.StatusNotImplemented {
		e.Kind = httpclient.Rejected
		e.Transient = false
	}
}

func details(body []byte) string {
	var reply struct{ Error struct{ Details string } }
	_ = json.Unmarshal(body, &reply) // the other dialects have none
	return reply.Error.Details
}

// CheckName refuses a name that the service would let lead out of its folder.
func CheckName(what, name string) error {
	if strings.TrimSpace(name) == "" || name == "." || len(name) > maxName || strings.Contains(name, "..") ||
		strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf(`%s must be a name of 1 to %d bytes without /, \, .. or control characters`, what, maxName)
	}
	return nil
}

// discover finds under which prefix the collections are, and returns the reply that lists them.
func (c *Client) discover(ctx context.Context) (prefix string, listing json.RawMessage, err error) {
	for _, prefix = range []string{standalone, inLocalAI} {
		listing, err = c.send(ctx, httpclient.Request{Path: httpclient.At(prefix)})
		if err == nil {
			c.prefix.Put("", prefix)
		}
		// LocalAI may answer a route that it lacks with its web page.
		if !httpclient.Is(err, httpclient.NotFound) && !httpclient.Is(err, httpclient.BadReply) {
			return prefix, listing, err
		}
	}
	if httpclient.Is(err, httpclient.NotFound) {
		err = c.web.Unexpected("shows no collections API, which LocalAI has only while its agent pool is enabled")
	}
	return "", nil, err
}

// call makes a request of the route below the prefix, and returns its data.
func (c *Client) call(ctx context.Context, r httpclient.Request, route string, segments ...string) (json.RawMessage, error) {
	prefix, known := c.prefix.Get("")
	if !known {
		var err error
		prefix, _, err = c.discover(ctx)
		if err != nil {
			return nil, err
		}
	}
	r.Path = httpclient.At(prefix+route, segments...)
	if prefix == standalone {
		r.Path = standalonePath(route, segments)
	}
	return c.send(ctx, r)
}

// standalonePath escapes a path exactly as Go's net/url would, which leaves commas and semicolons alone.
// LocalRecall's router decodes no other spelling. segments are a collection that has passed CheckName, and perhaps an entry.
func standalonePath(route string, segments []string) httpclient.Path {
	parts := strings.SplitAfter(standalone+route, "{}")
	for i, segment := range segments {
		// The service decodes an entry a second time, which lets a key's slash through.
		decoded, err := url.PathUnescape(segment)
		if i > 0 && (strings.Contains(segment, "/") || err == nil && decoded != segment) {
			segment = url.PathEscape(segment)
		}
		parts[i] = strings.TrimSuffix(parts[i], "{}") + segment
	}
	return httpclient.At((&url.URL{Path: strings.Join(parts, "")}).EscapedPath())
}

// send returns a reply's data, out of its envelope if it has one.
func (c *Client) send(ctx context.Context, r httpclient.Request) (json.RawMessage, error) {
	reply, err := c.web.Do(ctx, r)
	body := bytes.TrimSpace(reply.Body)
	if err != nil || len(body) == 0 && r.Method != "" && !r.Harmless {
		return nil, err
	}
	var envelope struct {
		Success     *bool
		Data, Error json.RawMessage
	}
	err = json.Unmarshal(body, &envelope)
	switch _, malformed := errors.AsType[*json.SyntaxError](err); {
	case malformed:
		return nil, c.web.Translate(err)
	case envelope.Success == nil:
		return body, nil
	case !*envelope.Success:
		return nil, c.web.Failure(httpclient.Rejected, string(envelope.Error))
	}
	return envelope.Data, nil
}

// listIn reads a list that is the data itself, or stands in it under key. It may be null.
func listIn[T any](c *Client, data json.RawMessage, key string) (items []T, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) == nil && fields != nil {
		data = fields[key]
	}
	if json.Unmarshal(data, &items) != nil {
		return nil, c.web.Unexpected("has no list of " + key)
	}
	return items, nil
}

// textIn returns the first of keys under which the data has a string, or "".
func textIn(data json.RawMessage, keys ...string) string {
	var fields map[string]any
	_ = json.Unmarshal(data, &fields) // the old dialect answers with other things
	for _, key := range keys {
		if text, _ := fields[key].(string); text != "" {
			return text
		}
	}
	return ""
}
