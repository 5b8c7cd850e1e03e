package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strings"
	"time"
)

const userAgent = "mcps"

// A Request is one call to a Service.
type Request struct {
	Method string // GET if empty
	Path   Path
	Query  url.Values
	Header http.Header
	Body   Body
	// Harmless marks a request that changes nothing though it is not a GET, such
	// as a search. Only a harmless request is retried.
	Harmless bool
	Timeout  time.Duration // in place of the service's
	MaxReply int64         // in place of the service's

	url *url.URL // in place of Path
}

func (r Request) harmless() bool {
	return r.Harmless || r.Method == "" || r.Method == http.MethodGet || r.Method == http.MethodHead
}

// A Path is the part of a URL that follows the service's prefix.
type Path struct {
	escaped string
	err     error
}

// At returns the path made by putting one segment, escaped, in place of each {}
// in pattern, as in At("/api/states/{}", id). A segment that would change the
// route ("", "." or "..") makes the request fail.
func At(pattern string, segments ...string) Path {
	for _, segment := range segments {
		if segment == "" || segment == "." || segment == ".." {
			return Path{err: fmt.Errorf("%q is not a usable name or id", segment)}
		}
		pattern = strings.Replace(pattern, "{}", url.PathEscape(segment), 1)
	}
	return Path{escaped: pattern}
}

// A Body is what a request sends. One with a Reader is streamed, and so is never
// sent twice.
type Body struct {
	Type   string
	Reader io.Reader
	Length int64 // of Reader; 0 if unknown

	data []byte
	err  error
}

// JSONBody returns v as JSON.
func JSONBody(v any) Body {
	data, err := json.Marshal(v)
	return Body{Type: "application/json", data: data, err: err}
}

// FormBody returns a URL-encoded form.
func FormBody(form url.Values) Body {
	return Body{Type: "application/x-www-form-urlencoded", data: []byte(form.Encode())}
}

// A File is the file in a multipart form.
type File struct {
	Field, Name string
	Type        string // application/octet-stream if empty
	Content     io.Reader
	Size        int64
}

// MultipartBody returns a form that streams the file after the fields.
func MultipartBody(fields map[string]string, file File) Body {
	var frame bytes.Buffer // writing to it cannot fail
	form := multipart.NewWriter(&frame)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		_ = form.WriteField(name, fields[name])
	}
	_, _ = form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition(file.Field, file.Name)},
		"Content-Type":        {cmp.Or(file.Type, "application/octet-stream")},
	})
	head := int64(frame.Len())
	_ = form.Close()
	return Body{
		Type:   form.FormDataContentType(),
		Reader: io.MultiReader(io.LimitReader(&frame, head), io.LimitReader(file.Content, file.Size), &frame),
		Length: int64(frame.Len()) + file.Size,
	}
}

// build makes the request for one attempt.
func (s Service) build(ctx context.Context, r Request) (*http.Request, error) {
	if err := cmp.Or(r.Path.err, r.Body.err); err != nil {
		return nil, err
	}
	address := string(s.URL) + r.Path.escaped
	if r.url != nil {
		address = r.url.String()
	}
	body := r.Body.Reader
	if r.Body.data != nil {
		body = bytes.NewReader(r.Body.data)
	}
	req, err := http.NewRequestWithContext(ctx, r.Method, address, body)
	if err != nil {
		return nil, fmt.Errorf("cannot make a request to %s: %w", s.Name, withoutURL(err))
	}
	if r.Body.Length > 0 {
		req.ContentLength = r.Body.Length
	}
	if len(s.Query)+len(r.Query) > 0 {
		query := req.URL.Query()
		maps.Copy(query, s.Query)
		maps.Copy(query, r.Query)
		req.URL.RawQuery = query.Encode()
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", "application/json")
	if r.Body.Type != "" {
		req.Header.Set("Content-Type", r.Body.Type)
	}
	for _, header := range []http.Header{s.Header, r.Header} {
		for name, values := range header {
			req.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	return req, nil
}
