package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/bom"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// maxPage is the most bytes of HTML or text, and maxFile those of a PDF or an Office file.
	maxPage = 5 << 20
	maxFile = 32 << 20
)

// A webDocument is a page or a file as text.
type webDocument struct {
	url, title, text string
	notes            note.List
	// forward is the address to read in its place, if it has one.
	forward string
}

// A download is what a site sent.
type download struct {
	address *url.URL
	header  http.Header
	body    []byte
}

func receive(resp *http.Response) (download, error) {
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxPage+1))
	if err == nil && len(body) > maxPage {
		if !document.Likely(body) {
			return download{}, fmt.Errorf("the page is too large: the limit is %s", httpclient.Bytes(maxPage))
		}
		body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), resp.Body))
	}
	return download{resp.Request.URL, resp.Header, body}, err
}

func (d download) convertText(ctx context.Context, whole bool) (webDocument, error) {
	label := d.header.Get("Content-Type")
	sniffed := http.DetectContentType(d.body)
	kind, _, _ := strings.Cut(strings.ToLower(cmp.Or(label, sniffed)), ";")
	switch {
	case isJSON(d.body) && utf8.Valid(d.body):
		return webDocument{text: string(d.body)}, nil
	case !strings.HasPrefix(kind, "text/") && !strings.HasPrefix(sniffed, "text/"):
		return webDocument{}, fmt.Errorf("the page is %.60s, and fetch reads only HTML, text, PDF and Office files", kind)
	}
	text, err := decode(d.body, label)
	if err != nil {
		return webDocument{}, err
	}
	if !strings.Contains(kind, "html") || isJSON(text) {
		return webDocument{text: string(text)}, nil
	}
	return d.convertHTML(ctx, string(text), whole)
}

func isJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[') && json.Valid(text)
}

func decode(body []byte, contentType string) ([]byte, error) {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	// The library judges by the first kilobyte, and takes ASCII there for Latin-1.
	if (name == "utf-8" || !certain && name == "windows-1252") && utf8.Valid(body) {
		return bom.Decode(body), nil
	}
	text, err := encoding.NewDecoder().Bytes(body)
	if err != nil {
		return nil, fmt.Errorf("cannot decode the page: %w", err)
	}
	return bom.Decode(text), nil
}
