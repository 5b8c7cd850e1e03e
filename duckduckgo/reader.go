package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/store/datadir"

	"github.com/mcps/mcps/internal/httpclient"
)

const maxRefreshes = 5

var errTooSlow = errors.New("reading the page's text timed out; the user can raise DUCKDUCKGO_TIMEOUT")

// A reader gets pages and turns them into text.
type reader struct {
	fetcher   *httpclient.Fetcher
	files     *document.Reader
	documents *httpclient.Cache[webDocument]
	timeout   time.Duration
	room      int
}

func newReader(c config, env serve.Env) reader {
	guard := httpclient.Guard{AllowPrivate: c.AllowPrivate, Setting: "FETCH_ALLOW_PRIVATE_URLS", Hosts: env.Common.Hosts}
	fetcher := httpclient.NewFetcher(guard, httpclient.Service{
		Header:         http.Header{"User-Agent": {userAgent}, "Accept": {"text/html, text/*;q=0.9, */*;q=0.5"}},
		Timeout:        c.Timeout,
		TimeoutSetting: "DUCKDUCKGO_TIMEOUT",
		MaxReply:       maxFile,
		Attempts:       2,
	})
	return reader{
		fetcher:   fetcher,
		files:     document.NewReader(datadir.Cache(env.Environ)),
		documents: httpclient.NewCache[webDocument](8, 10*time.Minute),
		timeout:   c.Timeout,
		room:      env.Limit.Room(),
	}
}

// read gets the document at an address, or the one that it forwards to. Cookies last for this one reading.
func (r reader) read(ctx context.Context, address string, whole bool) (webDocument, error) {
	fetcher := r.fetcher.WithCookies()
	doc, err := r.readOne(ctx, fetcher, withScheme(address), whole)
	for hops := 0; err == nil && doc.forward != ""; hops++ {
		if hops == maxRefreshes {
			return webDocument{}, fmt.Errorf("the page forwards more than %d times, and may be going in a circle", maxRefreshes)
		}
		target := doc.forward
		doc, err = r.readOne(ctx, fetcher, target, whole)
		if err != nil {
			err = fmt.Errorf("the page forwards to %.200s: %w", target, err)
		}
	}
	return doc, err
}

func (r reader) readOne(ctx context.Context, fetcher *httpclient.Fetcher, address string, whole bool) (webDocument, error) {
	resp, err := fetcher.Open(ctx, address)
	if err != nil {
		return webDocument{}, err
	}
	defer resp.Body.Close()
	got, err := receive(resp)
	if err != nil {
		return webDocument{}, err
	}
	doc, err := r.convert(ctx, got, whole)
	doc.url = got.address.Redacted()
	if doc.text == "" && len(doc.notes) == 0 {
		doc.notes.Addf("The page has no text.")
	}
	return doc, err
}

func (r reader) convert(ctx context.Context, got download, whole bool) (webDocument, error) {
	// A file is known by its content, since its label is often wrong. Its reader has time limits of its own.
	if document.Likely(got.body) {
		return r.convertFile(ctx, got)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout, errTooSlow)
	defer cancel()
	doc, err := got.convertText(ctx, whole)
	return doc, cmp.Or(context.Cause(ctx), err)
}

// convertFile reads a PDF from the page that its address names, as in manual.pdf#page=12, or an Office file.
func (r reader) convertFile(ctx context.Context, got download) (webDocument, error) {
	parameters, _ := url.ParseQuery(got.address.Fragment) // any other fragment names no page
	first, _ := strconv.Atoi(parameters.Get("page"))
	text, err := r.files.Read(ctx, bytes.NewReader(got.body), int64(len(got.body)), document.Range{First: max(first, 0)})
	if err != nil {
		return webDocument{}, fmt.Errorf("cannot read the file: %w", err)
	}
	doc := webDocument{text: text.Markdown, notes: text.Notes}
	if text.Kind == document.PDF && (first > 1 || text.LastPage < text.Pages) {
		doc.notes.Addf("These are pages %d to %d of %d; end the url with #page=N to start at another.", max(first, 1), text.LastPage, text.Pages)
	}
	return doc, nil
}

// withScheme completes an address that starts at its host name.
func withScheme(address string) string {
	address = strings.TrimSpace(address)
	if start, _, _ := strings.Cut(address, ":"); strings.Contains(start, ".") {
		return "https://" + strings.TrimPrefix(address, "//")
	}
	return address
}
