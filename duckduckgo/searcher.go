package main

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	maxPages       = 15
	maxResultsPage = 2 << 20
	maxQueueTime   = 30 * time.Second
	anyTime        = "any"
)

type query struct {
	text   string
	region region
	period string
}

type hit struct{ title, snippet, url string }

// newHit tidies a result, and reports whether it leads to a web page.
func newHit(title, snippet string, target *url.URL) (hit, bool) {
	h := hit{tool.Abbreviate(collapse(title), 300), tool.Abbreviate(collapse(snippet), 1000), target.String()}
	return h, (target.Scheme == "http" || target.Scheme == "https") && target.Host != ""
}

// identity is the same for addresses that lead to one page.
func (h hit) identity() string {
	_, address, _ := strings.Cut(h.url, "://")
	address, _, _ = strings.Cut(address, "#")
	return strings.TrimSuffix(strings.TrimPrefix(address, "www."), "/")
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

// A resultsPage has the request for the page after it, or nil.
type resultsPage struct {
	hits []hit
	next url.Values
}

// An engine is DuckDuckGo or SearXNG.
type engine interface {
	firstRequest(query) url.Values
	get(context.Context, url.Values) (resultsPage, error)
}

// A searcher asks an engine for one page at a time, at intervals, and never twice in a while.
type searcher struct {
	engine   engine
	interval time.Duration
	room     int
	pages    *httpclient.Cache[resultsPage]
	turn     chan time.Time // holds the end of the last request, unless one is under way
}

func newSearcher(c config, room int) *searcher {
	s := &searcher{
		engine:   newDuckDuckGo(c),
		interval: c.Interval,
		room:     room,
		pages:    httpclient.NewCache[resultsPage](200, 10*time.Minute),
		turn:     make(chan time.Time, 1),
	}
	if c.SearXNG != "" {
		s.engine = newSearXNG(c)
		s.interval = 0
	}
	s.turn <- time.Time{}
	return s
}

// gather reads pages until it has want distinct hits. Beside an error it returns those so far.
func (s *searcher) gather(ctx context.Context, q query, want int) (hits []hit, more bool, err error) {
	seen := map[string]bool{}
	request := s.engine.firstRequest(q)
	for range maxPages {
		page, err := s.page(ctx, request)
		if err != nil {
			return hits, true, err
		}
		before := len(hits)
		for _, h := range page.hits {
			if !seen[h.identity()] {
				seen[h.identity()] = true
				hits = append(hits, h)
			}
		}
		request = page.next
		if request == nil || len(hits) == before {
			break
		}
		if len(hits) >= want {
			return hits, true, nil
		}
		tool.Progress(ctx, float64(len(hits)), float64(want), "reading the next page of results")
	}
	return hits, false, nil
}

func (s *searcher) page(ctx context.Context, request url.Values) (resultsPage, error) {
	key := request.Encode()
	if page, ok := s.pages.Get(key); ok {
		return page, nil
	}
	var last time.Time
	select {
	case last = <-s.turn:
		defer func() { s.turn <- last }()
	case <-time.After(maxQueueTime):
		return resultsPage{}, errors.New("too many searches are waiting their turn; make them one at a time")
	case <-ctx.Done():
		return resultsPage{}, ctx.Err()
	}
	// The same search may have had the turn before.
	if page, ok := s.pages.Get(key); ok {
		return page, nil
	}
	if err := httpclient.Sleep(ctx, s.interval-time.Since(last)); err != nil {
		return resultsPage{}, err
	}
	page, err := s.engine.get(ctx, request)
	last = time.Now()
	if err == nil {
		s.pages.Put(key, page)
	}
	return page, err
}
