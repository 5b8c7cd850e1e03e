package main

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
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
			case httpclient.NotFound:
				e.Kind = httpclient.BadReply
			}
		},
	})}
}

func (searXNG) firstRequest(q query) url.Values {
	request := url.Values{"q": {q.text}, "format": {"json"}, "pageno": {"1"}}
	if q.region != "" {
		request.Set("language", q.region.locale())
	}
	if q.period != anyTime {
		request.Set("time_range", q.period)
	}
	return request
}

func (s searXNG) get(ctx context.Context, request url.Values) (page resultsPage, err error) {
	var reply struct {
		Results []struct{ Title, Content, URL string }
		Failed  [][]string `json:"unresponsive_engines"` // each a name and a reason
	}
	if err := s.client.Get(ctx, httpclient.At("/search"), request, &reply); err != nil {
		return page, err
	}
	number, _ := strconv.Atoi(request.Get("pageno"))
	switch {
	case reply.Results == nil:
		return page, s.client.Unexpected("has no list of results")
	case len(reply.Results) == 0 && len(reply.Failed) > 0 && number == 1:
		var reasons []string
		for _, failure := range reply.Failed {
			reasons = append(reasons, strings.Join(failure, ": "))
		}
		failure := s.client.Failure(httpclient.Outage, "it found nothing, and these engines failed: "+strings.Join(reasons, "; "))
		failure.Status = http.StatusOK
		return page, failure
	}
	for _, r := range reply.Results {
		if target, err := url.Parse(r.URL); err == nil {
			if h, ok := newHit(r.Title, r.Content, target); ok {
				page.hits = append(page.hits, h)
			}
		}
	}
	page.next = maps.Clone(request)
	page.next.Set("pageno", strconv.Itoa(number+1))
	return page, nil
}
