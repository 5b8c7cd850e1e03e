package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func env(url string) []string {
	return []string{"DUCKDUCKGO_URL=" + url, "DUCKDUCKGO_INTERVAL=0"}
}

func start(t *testing.T, more ...string) (*servetest.Client, *webtest.Fake) {
	fake := newFake(t)
	return servetest.Start(t, server(), append(env(fake.URL), more...)...), fake
}

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func TestResultsHaveRealURLsAndNoAds(t *testing.T) {
	c, _ := start(t, "MAX_RESULTS=1")
	servetest.Equal(t, servetest.Get[searchResult](c, "search", object{"query": "anomaly.js challenge-form"}), searchResult{
		Result:     "Title: Hit 0\nDescription: Some matched text & more\nURL: https://example.org/0?a=b%26c+d\n\n",
		Service:    "DuckDuckGo",
		Count:      1,
		Truncated:  true,
		NextOffset: 1,
	})
}

func TestPagingGivesEachHitOnceAndAsksForEachPageOnce(t *testing.T) {
	c, fake := start(t, "MCP_MAX_OUTPUT=1000")
	var all string
	for page := (searchResult{Truncated: true}); page.Truncated; all += page.Result {
		page = servetest.Get[searchResult](c, "search", object{"query": "go", "count": 9, "offset": page.NextOffset})
	}
	for i := range fakeHits {
		servetest.Equal(t, strings.Count(all, fmt.Sprintf("Hit %d\n", i)), 1)
	}
	servetest.Contains(t, c.OK("search", object{"query": "go", "offset": 50}), "No more results")
	servetest.Equal(t, len(fake.Requests("")), 3)
}

func TestOptionsReachTheForm(t *testing.T) {
	c, fake := start(t)
	c.OK("search", object{"query": "!w a&b", "region": "en-GB", "time_range": "week"})
	servetest.Equal(t, fake.Requests("")[0].Body, "b=&df=w&kl=uk-en&q=%27%21w%27+a%26b")
	c.Fail("search", object{"query": "x", "region": "mars"}, "us-en")
	c.Fail("search", object{"query": strings.Repeat("x", 500)}, "499")
	c.Fail("search", object{"query": " "}, "query")
}

func TestPagesWithoutResultsAreToldApart(t *testing.T) {
	for _, tc := range []struct {
		status     int
		body, want string
		fails      bool
	}{
		{200, emptyPage, "No results", false},
		{202, emptyPage, "No results", false},
		{200, challengePage, "bot challenge", true},
		{202, challengePage, "bot challenge", true},
		{503, challengePage, "bot challenge", true},
		{202, "", "rate limit", true},
		{403, "", "rate limit", true},
		{200, "<p>New layout", "not a page of results", true},
	} {
		c, fake := start(t)
		fake.Override("", webtest.Reply(tc.status, tc.body))
		reply := c.Call(t.Context(), "search", object{"query": "x"})
		servetest.Contains(t, reply.Text, tc.want)
		servetest.Equal(t, []any{reply.IsError, len(fake.Requests(""))}, []any{tc.fails, 1})
	}
}

func TestAChallengeOnALaterPageKeepsTheFirst(t *testing.T) {
	c, fake := start(t)
	c.OK("search", object{"query": "x"})
	fake.Override("", webtest.Reply(http.StatusAccepted, challengePage))
	c.Fail("search", object{"query": "x", "limit": 20}, "bot challenge", "Hit 9")
}

type timedEngine struct {
	duckDuckGo
	asked []time.Time
}

func (e *timedEngine) get(context.Context, url.Values) (resultsPage, error) {
	e.asked = append(e.asked, time.Now())
	return resultsPage{}, nil
}

func TestRequestsAreSpacedAndShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine, began := new(timedEngine), time.Now()
		s := newSearcher("timed", engine, 2*time.Second)
		var calls sync.WaitGroup
		for _, text := range []string{"a", "b", "a", "c"} {
			calls.Go(func() { _, _ = s.gather(t.Context(), query{text: text, period: anyTime}, 1) })
		}
		calls.Wait()
		servetest.Equal(t, engine.asked, []time.Time{began, began.Add(2 * time.Second), began.Add(4 * time.Second)})
	})
}

func TestSearXNG(t *testing.T) {
	fake := newFakeSearXNG(t)
	c, duck := start(t, "SEARXNG_URL="+fake.URL)
	servetest.Contains(t, c.OK("search", object{
		"query":      "x",
		"limit":      10,
		"region":     "jp",
		"time_range": "day",
	}), "Hit 5", `"count":6,"truncated":false`)
	servetest.Equal(t, fake.Requests("")[0].Query.Encode(), "format=json&language=ja-JP&pageno=1&q=x&time_range=day")
	servetest.Contains(t, c.OK("search", object{"query": "a <500 :is !x <div>"}), "a '<500' ':is' '!x' <div>")
	servetest.Contains(t, c.OK("search", object{"query": "md5 abc"}), `"answers":["md5 hash digest: 9001"]`)
	servetest.Contains(t, c.OK("search", object{"query": "ada"}),
		"Ada Lovelace: English mathematician | Born: 1815 (https://example.org/ada)")
	servetest.Contains(t, c.OK("search", object{"query": "nothing"}), "No results", "bad: HTTP error")
	c.Fail("search", object{"query": "all fail"}, "is unavailable", "good: HTTP error")
	fake.Override("", webtest.Reply(http.StatusOK, `{"results":[],"answers":["42",{"translations":[{"text":"Ente"}]}]}`))
	servetest.Contains(t, c.OK("search", object{"query": "older"}), `"answers":["42","Ente"]`)
	fake.Override("", webtest.Reply(http.StatusTooManyRequests, "Too Many Requests"))
	c.Fail("search", object{"query": "y"}, "server.limiter")
	fake.Override("", webtest.Reply(http.StatusForbidden, ""))
	c.Fail("search", object{"query": "y"}, "search.formats")
	servetest.Equal(t, len(duck.Requests("")), 0)
}

func TestFaults(t *testing.T) {
	for name, env := range map[string]func(string) []string{
		"DuckDuckGo": env, "SearXNG": func(url string) []string { return append(env(url), "SEARXNG_URL="+url) },
	} {
		t.Run(name, func(t *testing.T) {
			webtest.CheckFaults(t, server(), webtest.Faults{
				Env:            env,
				TimeoutSetting: "DUCKDUCKGO_TIMEOUT",
				Calls:          map[string]object{"search": {"query": "x"}},
			})
		})
	}
}

func TestALinkIsDecodedExactlyOnce(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		target := "https://example.org/" + url.PathEscape(rapid.String().Draw(t, "path")) +
			"?q=" + url.QueryEscape(rapid.String().Draw(t, "query"))
		page, _ := parseResults([]byte(resultBlock("web-result", wrapped(target), "T")))
		if len(page.hits) != 1 || page.hits[0].url != target {
			t.Fatalf("%s became %v", target, page.hits)
		}
	})
}

func FuzzParseResults(f *testing.F) {
	f.Add(resultBlock("web-result", wrapped("https://example.org/"), "T"))
	f.Add(challengePage)
	f.Fuzz(func(t *testing.T, body string) {
		page, _ := parseResults([]byte(body))
		for _, h := range page.hits {
			if !strings.HasPrefix(h.url, "http") || strings.Contains(h.title+h.snippet+h.url, "\n") {
				t.Errorf("bad hit %q", h)
			}
		}
	})
}

func TestLive(t *testing.T) {
	const optIn = "DUCKDUCKGO_ACCEPTANCE"
	c := servetest.Start(t, server(), append(webtest.Live(t, optIn, "SEARXNG_"), webtest.Live(t, optIn, "BRAVE_")...)...)
	servetest.Contains(t, c.OK("search", object{"query": "wikipedia"}), "URL: https://", "wikipedia.org")
	servetest.Contains(t, c.OK("fetch", object{"url": "https://example.com"}), "Example Domain")
}
