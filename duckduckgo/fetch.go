package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const maxDocument = 5 << 20

type fetchArgs struct {
	URL       string `json:"url" help:"The page's address"`
	Offset    int    `json:"offset,omitempty" alias:"start_index" min:"0" help:"Characters to skip"`
	Limit     int    `json:"limit,omitempty" alias:"max_length" default:"20000" min:"1" help:"Most characters to return"`
	WholePage bool   `json:"whole_page,omitempty" help:"Keep menus and sidebars, not only the article"`
}

type fetchResult struct {
	URL     string `json:"url"`
	Title   string `json:"title,omitempty"`
	Content string `json:"content"`
	tool.TextPage
	Note string `json:"note,omitempty"`
}

type reader struct {
	fetcher   *httpclient.Fetcher
	documents *httpclient.Cache[document]
	timeout   time.Duration
	room      int
	log       *slog.Logger
}

func newReader(c config, env serve.Env) reader {
	fetcher := httpclient.NewFetcher(httpclient.Guard{AllowPrivate: c.AllowPrivate, Setting: "FETCH_ALLOW_PRIVATE_URLS"}, httpclient.Service{
		Header:  http.Header{"User-Agent": {userAgent}, "Accept": {"text/html, text/*;q=0.9, */*;q=0.5"}},
		Timeout: c.Timeout, TimeoutSetting: "DUCKDUCKGO_TIMEOUT", MaxReply: maxDocument, Attempts: 2,
	})
	return reader{fetcher, httpclient.NewCache[document](8, 10*time.Minute), c.Timeout, env.Limit.Room(), env.Log}
}

func (r reader) tool() tool.Tool {
	return tool.New(tool.Spec{
		Name:        "fetch",
		Description: "Read a web page as Markdown. A long one comes in parts.",
		Effect:      tool.Reads,
		OpenWorld:   true,
	}, r.fetch)
}

func (r reader) fetch(ctx context.Context, args fetchArgs) (fetchResult, error) {
	// A page is read afresh from its start, and its later parts come from that reading.
	key := fmt.Sprint(args.WholePage, args.URL)
	doc, cached := r.documents.Get(key)
	if !cached || args.Offset == 0 {
		var err error
		doc, err = r.read(ctx, args.URL, args.WholePage)
		if err != nil {
			return fetchResult{}, err
		}
		r.documents.Put(key, doc)
	}
	result := fetchResult{URL: doc.url, Title: tool.Abbreviate(doc.title, 200)}
	result.Content, result.TextPage = tool.PaginateText(doc.text, args.Offset, max(100, r.room-tool.Size(result)))
	if utf8.RuneCountInString(result.Content) > args.Limit {
		result.Content = string([]rune(result.Content)[:args.Limit])
		result.Truncated = true
		result.NextOffset = args.Offset + args.Limit
	}
	if result.Total == 0 {
		result.Note = "The page has no text. It may need JavaScript, which fetch does not run."
	} else if result.Content == "" {
		result.Note = "The offset is past the end of the page."
	}
	return result, nil
}

// withScheme completes an address that starts at its host name.
func withScheme(address string) string {
	address = strings.TrimSpace(address)
	if start, _, _ := strings.Cut(address, ":"); strings.Contains(start, ".") {
		return "https://" + strings.TrimPrefix(address, "//")
	}
	return address
}

func (r reader) read(ctx context.Context, address string, whole bool) (document, error) {
	resp, err := r.fetcher.Open(ctx, withScheme(address))
	if err != nil {
		return document{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return document{}, err
	}
	return r.convert(ctx, body, resp.Header.Get("Content-Type"), resp.Request.URL, whole)
}

// convert stops waiting at the timeout. The libraries that it calls cannot be
// interrupted, so they are left to finish alone.
func (r reader) convert(ctx context.Context, body []byte, contentType string, address *url.URL, whole bool) (document, error) {
	var doc document
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer tool.Recover(r.log, &err)
		doc, err = newDocument(body, contentType, address, whole)
	}()
	select {
	case err := <-done:
		return doc, err
	case <-time.After(r.timeout):
		return document{}, errors.New("converting the page timed out; try whole_page, or raise DUCKDUCKGO_TIMEOUT")
	case <-ctx.Done():
		return document{}, ctx.Err()
	}
}
