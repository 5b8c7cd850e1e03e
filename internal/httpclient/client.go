// Package httpclient is the HTTP policy of every server: timeouts, size caps, retries,
// redirects, and errors that say what to do next.
//
// A Client talks to one service that the operator chose, and may hold its
// credentials. A Fetcher gets URLs that a model chose, behind a Guard.
package httpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
)

// The limits of a Service that sets none of its own.
const (
	DefaultTimeout  = 30 * time.Second
	DefaultMaxReply = 16 << 20
	DefaultAttempts = 3
	DefaultMaxWait  = 5 * time.Second
)

// A Service describes an outside service. Only Name and URL are needed.
type Service struct {
	Name string       // as errors call it, such as "Home Assistant"
	URL  settings.URL // scheme, host and an optional prefix

	// Key is the credential in use, if any. It is hidden in errors, and sent only
	// as Header, Query or Wrap send it.
	Key    settings.Secret
	Header http.Header // on every request
	Query  url.Values  // on every request
	// Wrap goes round the transport, to sign each request.
	Wrap func(http.RoundTripper) http.RoundTripper
	// CAFile holds PEM certificates to trust beside the system's. It is read on first use.
	CAFile settings.Path

	// The names of the settings that errors send the user to.
	URLSetting, KeySetting, CASetting, TimeoutSetting string

	Timeout  time.Duration // for a whole call: every attempt, the waits and the body
	MaxReply int64         // bytes, after decompression
	Attempts int           // for a request that is harmless to repeat
	MaxWait  time.Duration // a longer Retry-After is reported, not waited for

	// Explain sees each reply that is not a 2xx, and may correct the Error from
	// what it knows of the service: its Kind, Detail, Advice, Reset and Transient.
	Explain func(*Error)
}

// Bearer returns the header for a bearer token, or none for an empty one.
func Bearer(token settings.Secret) http.Header {
	if token == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + string(token)}}
}

// A Client calls one Service. It follows no redirect to another host, so
// credentials cannot leave. It is safe for concurrent use.
//
// A call fails with an *Error, which any reply but a 2xx is, or with the
// context's own error.
type Client struct {
	service  Service
	redactor redact.Redactor
	http     func() (*http.Client, error)
}

// New returns a Client. It touches neither the network nor the disk.
func New(s Service) *Client {
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	s.MaxReply = cmp.Or(s.MaxReply, DefaultMaxReply)
	s.Attempts = cmp.Or(s.Attempts, DefaultAttempts)
	s.MaxWait = cmp.Or(s.MaxWait, DefaultMaxWait)
	return &Client{service: s, redactor: redact.New(string(s.Key)), http: sync.OnceValues(s.httpClient)}
}

// A Reply is a response that has been read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Get decodes the JSON at path into out.
func (c *Client) Get(ctx context.Context, path Path, query url.Values, out any) error {
	return c.JSON(ctx, Request{Path: path, Query: query}, out)
}

// JSON makes a request and decodes its reply into out. With a nil out, the reply
// may also be empty.
func (c *Client) JSON(ctx context.Context, r Request, out any) error {
	reply, err := c.Do(ctx, r)
	if err != nil || out == nil && len(reply.Body) == 0 {
		return err
	}
	if out == nil {
		out = new(json.RawMessage)
	}
	if err := json.Unmarshal(reply.Body, out); err != nil {
		e := c.undecodable(err)
		e.Status = reply.Status
		e.Header = reply.Header
		e.Body = reply.Body
		e.Uncertain = !r.harmless()
		return e
	}
	return nil
}

// Do makes a request and reads its reply.
func (c *Client) Do(ctx context.Context, r Request) (Reply, error) {
	var reply Reply
	err := c.call(ctx, r, func(resp *http.Response) error {
		body, err := io.ReadAll(resp.Body)
		if err != nil {
			return err
		}
		reply = Reply{resp.StatusCode, resp.Header, body}
		return resp.Body.Close()
	})
	return reply, err
}

// Open makes a request and returns its reply as a stream, which the caller
// closes. The timeout and the size cap hold while it is read.
func (c *Client) Open(ctx context.Context, r Request) (*http.Response, error) {
	var opened *http.Response
	err := c.call(ctx, r, func(resp *http.Response) error {
		opened = resp
		return nil
	})
	return opened, err
}

// RoundTrip puts the requests of a service's own library under the policy. Pass
// the library's errors through Translate.
func (c *Client) RoundTrip(req *http.Request) (*http.Response, error) {
	r := Request{Method: req.Method, Header: req.Header, url: req.URL}
	if req.Body != nil {
		defer req.Body.Close()
		r.Body = Body{Reader: req.Body, Length: req.ContentLength}
	}
	return c.Open(req.Context(), r)
}

// Translate returns the *Error behind an error from a library that uses
// RoundTrip, or from decoding a stream that Open returned.
func (c *Client) Translate(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	_, syntax := errors.AsType[*json.SyntaxError](err)
	_, shape := errors.AsType[*json.UnmarshalTypeError](err)
	if syntax || shape || errors.Is(err, io.ErrUnexpectedEOF) {
		return c.undecodable(err)
	}
	return err
}

// Unexpected returns the error for a 2xx reply that is not what the service
// sends. what completes "the reply ...", as in "has no temperature".
func (c *Client) Unexpected(what string) *Error {
	return c.Failure(BadReply, "it "+what)
}

func (c *Client) undecodable(err error) *Error {
	if shape, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return c.Unexpected(fmt.Sprintf("has a JSON %s as %s", shape.Value, cmp.Or(shape.Field, "its top level")))
	}
	return c.Unexpected("is not JSON")
}

// Failure returns an error for a failure that the service reported other than by its status.
func (c *Client) Failure(kind Kind, detail string) *Error {
	e := c.newError(kind)
	e.Detail = detail
	return e
}
