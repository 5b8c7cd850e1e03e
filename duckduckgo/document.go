package main

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/bom"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
)

// A document is a fetched page as text.
type document struct{ url, title, text string }

func newDocument(body []byte, contentType string, address *url.URL, whole bool) (document, error) {
	sniffed := http.DetectContentType(body)
	kind, _, _ := strings.Cut(strings.ToLower(cmp.Or(contentType, sniffed)), ";")
	if !strings.HasPrefix(kind, "text/") && !strings.HasPrefix(sniffed, "text/") {
		return document{}, fmt.Errorf("the page is %.60s, and fetch reads only HTML and text", kind)
	}
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	if !certain && name == "windows-1252" && utf8.Valid(body) {
		encoding = unicode.UTF8 // the library judges by the first kilobyte, and takes ASCII there for Latin-1
	}
	decoded, err := encoding.NewDecoder().Bytes(body)
	if err != nil {
		return document{}, fmt.Errorf("cannot decode the page: %w", err)
	}
	text := string(bom.Decode(decoded))
	doc := document{url: address.Redacted(), text: text}
	if strings.Contains(kind, "html") {
		doc.title, doc.text, err = toMarkdown(text, address, whole)
	}
	return doc, err
}
