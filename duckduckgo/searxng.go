package main

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/clip"
)

type searXNG struct{ client *httpclient.Client }

func newSearXNG(c config) searXNG {
	return searXNG{httpclient.New(httpclient.Service{
		Name:           "SearXNG",
		URL:            c.SearXNG,
		Timeout:        c.Timeout,
		MaxReply:       maxResultsPage,
		URLSetting:     "SEARXNG_URL",
		TimeoutSetting: "DUCKDUCKGO_TIMEOUT",
		Explain: func(e *httpclient.Error) {
			switch e.Kind {
			case httpclient.Forbidden:
				e.Advice = "Add json to search.formats in its settings.yml"
			case httpclient.RateLimited:
				if e.Reset.IsZero() { // the limiter names no time
					e.Advice = "This is its limiter, which turns programs away. The user can set server.limiter to false in its " +
						"settings.yml, or add this address to pass_ip in its limiter.toml"
				}
			case httpclient.NotFound:
				e.Kind = httpclient.BadReply
			}
		},
	})}
}

func (searXNG) firstRequest(q query) url.Values {
	request := url.Values{"q": {quoteWords(q.text, isSearXNGSyntax)}, "format": {"json"}, "pageno": {"1"}}
	if q.region != "" {
		request.Set("language", q.region.locale())
	}
	if q.period != anyTime {
		request.Set("time_range", q.period)
	}
	return request
}

func (searXNG) caveat(query) string { return "" }

// isSearXNGSyntax is true of a word that SearXNG would take out of the query, as a choice of engine, language or timeout.
func isSearXNGSyntax(word string) bool {
	isTimeout := word[0] == '<' && strings.TrimFunc(word[1:], unicode.IsDigit) == ""
	return len(word) > 1 && (word[0] == '!' || word[0] == ':' || isTimeout)
}

type searXNGReply struct {
	Results   []struct{ Title, Content, URL string }
	Answers   []searXNGAnswer
	Infoboxes []infobox
	Failed    [][]string `json:"unresponsive_engines"` // each a name and a reason
}

func (s searXNG) get(ctx context.Context, request url.Values) (page resultsPage, err error) {
	var reply searXNGReply
	if err := s.client.Get(ctx, httpclient.At("/search"), request, &reply); err != nil {
		return page, err
	}
	if reply.Results == nil {
		return page, s.client.Unexpected("has no list of results")
	}
	for _, r := range reply.Results {
		if target, err := url.Parse(r.URL); err == nil {
			if h, ok := newHit(r.Title, r.Content, target); ok {
				page.hits = append(page.hits, h)
			}
		}
	}
	page.answers = reply.answers()
	var reasons []string
	for _, failure := range reply.Failed {
		reasons = append(reasons, strings.Join(failure, ": "))
	}
	page.failed = clip.Abbreviate(strings.Join(reasons, "; "), maxTitle)

	number, _ := strconv.Atoi(request.Get("pageno"))
	if number == 1 && len(page.hits)+len(page.answers) == 0 && len(reasons) > 0 && s.allFailed(ctx, reply.Failed) {
		outage := s.client.Failure(httpclient.Outage, "all its engines failed: "+page.failed)
		outage.Status = http.StatusOK
		return page, outage
	}
	page.next = maps.Clone(request)
	page.next.Set("pageno", strconv.Itoa(number+1))
	return page, nil
}

// allFailed reports whether no engine of web pages is left. A reply names only the engines that failed, so it asks which there are.
// Those that have no pages, such as a dictionary, answer only special queries.
func (s searXNG) allFailed(ctx context.Context, failed [][]string) bool {
	var config struct {
		Engines []struct {
			Name            string
			Enabled, Paging bool
			Categories      []string
		}
	}
	if s.client.Get(ctx, httpclient.At("/config"), nil, &config) != nil || len(config.Engines) == 0 {
		return false
	}
	for _, engine := range config.Engines {
		hasFailed := slices.ContainsFunc(failed, func(failure []string) bool { return slices.Contains(failure, engine.Name) })
		if engine.Enabled && engine.Paging && slices.Contains(engine.Categories, "general") && !hasFailed {
			return false
		}
	}
	return true
}
