package main

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	maxPages       = 15
	maxResultsPage = 2 << 20
	maxQueueTime   = 30 * time.Second
	maxTitle       = 300
	maxSnippet     = 1000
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
	h := hit{clip.Abbreviate(collapse(title), maxTitle), clip.Abbreviate(collapse(snippet), maxSnippet), target.String()}
	return h, (target.Scheme == "http" || target.Scheme == "https") && target.Host != ""
}

// identity is the same for addresses that lead to one page.
func (h hit) identity() string {
	_, address, _ := strings.Cut(h.url, "://")
	address, _, _ = strings.Cut(address, "#")
	return strings.TrimSuffix(strings.TrimPrefix(address, "www."), "/")
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

// quoteWords puts quotes round the words that an engine would take as commands.
func quoteWords(text string, isCommand func(string) bool) string {
	words := strings.Fields(text)
	for i, word := range words {
		if isCommand(word) {
			words[i] = "'" + word + "'"
		}
	}
	return strings.Join(words, " ")
}

// A resultsPage has the request for the page after it, or nil.
type resultsPage struct {
	hits    []hit
	next    url.Values
	answers []string
	failed  string // the engines behind this one that gave nothing, and why
	note    string // how the engine changed the query
}

// An engine is DuckDuckGo, Brave or SearXNG.
type engine interface {
	firstRequest(query) url.Values
	get(context.Context, url.Values) (resultsPage, error)
	// caveat says what of a query the engine cannot follow, if anything.
	caveat(query) string
}

// A searcher asks an engine for one page at a time, at intervals, and never twice in a while.
type searcher struct {
	name     string
	engine   engine
	interval time.Duration
	pages    *httpclient.Cache[resultsPage]
	turn     chan time.Time // holds the end of the last request, unless one is under way
	timedOut atomic.Int64   // when it last did, in Unix seconds
}

func newSearcher(name string, e engine, interval time.Duration) *searcher {
	s := &searcher{
		name:     name,
		engine:   e,
		interval: interval,
		pages:    httpclient.NewCache[resultsPage](200, 10*time.Minute),
		turn:     make(chan time.Time, 1),
	}
	s.turn <- time.Time{}
	return s
}

// findings are what the pages of one search held.
type findings struct {
	resultsPage      // the answers and failures are those of the first page
	more        bool // there are hits after these
	capped      bool // there may be, but maxPages were read
}

// gather reads pages until it has want distinct hits. Beside an error it returns those so far.
func (s *searcher) gather(ctx context.Context, q query, want int) (found findings, err error) {
	seen := map[string]bool{}
	request := s.engine.firstRequest(q)
	for number := range maxPages {
		page, err := s.page(ctx, request)
		if err != nil {
			found.more = true
			return found, err
		}
		if number == 0 {
			found.answers, found.failed = page.answers, page.failed
			found.note = note.Join(page.note, s.engine.caveat(q))
		}
		before := len(found.hits)
		for _, h := range page.hits {
			if !seen[h.identity()] {
				seen[h.identity()] = true
				found.hits = append(found.hits, h)
			}
		}
		request = page.next
		if request == nil || len(found.hits) == before {
			return found, nil
		}
		if len(found.hits) >= want {
			found.more = true
			return found, nil
		}
		tool.Progress(ctx, float64(len(found.hits)), float64(want), "reading the next page of results")
	}
	found.capped = true
	return found, nil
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
	// An empty page from failing engines is worth asking for again.
	if err == nil && (len(page.hits) > 0 || page.failed == "") {
		s.pages.Put(key, page)
	}
	return page, err
}
