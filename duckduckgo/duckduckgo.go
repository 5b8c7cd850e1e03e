package main

import (
	"context"
	"net/http"
	"net/url"

	"github.com/mcps/mcps/internal/httpclient"
)

const (
	userAgent     = "Mozilla/5.0 (compatible; mcps)"
	blockedAdvice = "Do not retry now. DuckDuckGo blocks heavy use, and is reported to refuse some programs outright, " +
		"so this may not end. The user can set BRAVE_API_KEY or SEARXNG_URL to search elsewhere"
	challenged = "it answers with a bot challenge (CAPTCHA)"
)

// duckDuckGo has no API for results, so its HTML pages are read. It is reported to tell programs by their TLS handshake,
// whatever their headers. This client does not pose as a browser, and does not answer challenges.
type duckDuckGo struct{ client *httpclient.Client }

func newDuckDuckGo(c config) duckDuckGo {
	return duckDuckGo{httpclient.New(httpclient.Service{
		Name: "DuckDuckGo", URL: c.URL, Header: http.Header{"User-Agent": {userAgent}, "Accept": {"text/html"}},
		Timeout: c.Timeout, MaxReply: maxResultsPage, Attempts: 2, Explain: explainDuckDuckGo,
		URLSetting: "DUCKDUCKGO_URL", TimeoutSetting: "DUCKDUCKGO_TIMEOUT",
	})}
}

func (duckDuckGo) firstRequest(q query) url.Values {
	// Unquoted, a !bang redirects to another site.
	isBang := func(word string) bool { return len(word) > 1 && word[0] == '!' }
	form := url.Values{"q": {quoteWords(q.text, isBang)}, "b": {""}}
	if q.region != "" {
		form.Set("kl", string(q.region))
	}
	if q.period != anyTime {
		form.Set("df", q.period[:1])
	}
	return form
}

func (duckDuckGo) caveat(query) string { return "" }

func (d duckDuckGo) get(ctx context.Context, form url.Values) (resultsPage, error) {
	reply, err := d.client.Do(ctx, httpclient.Request{
		Method:   http.MethodPost,
		Path:     httpclient.At("/html/"),
		Body:     httpclient.FormBody(form),
		Harmless: true,
	})
	if err != nil {
		return resultsPage{}, err
	}
	page, kind := parseResults(reply.Body)
	switch {
	case kind == results:
		return page, nil
	case kind == unrecognised && reply.Status != http.StatusAccepted:
		return page, d.client.Unexpected("is not a page of results; the site's layout may have changed")
	}
	blocked := d.client.Failure(httpclient.RateLimited, "")
	blocked.Advice = blockedAdvice
	if kind == challenge {
		blocked.Detail = challenged
	}
	return page, blocked
}

func explainDuckDuckGo(e *httpclient.Error) {
	_, kind := parseResults(e.Body)
	switch {
	case kind == challenge:
		e.Detail = challenged
	case e.Status == http.StatusForbidden, e.Status == http.StatusTeapot, e.Status == http.StatusTooManyRequests:
	default:
		return
	}
	e.Kind = httpclient.RateLimited
	e.Transient = false
	if e.Reset.IsZero() {
		e.Advice = blockedAdvice
	}
}
