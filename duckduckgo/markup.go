package main

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

type pageKind int

const (
	unrecognised pageKind = iota
	results               // perhaps none
	challenge
)

// parseResults reads a page from DuckDuckGo. It goes by elements and never by
// words, since the page repeats the query.
func parseResults(body []byte) (resultsPage, pageKind) {
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(body))
	if err != nil {
		return resultsPage{}, unrecognised
	}
	var page resultsPage
	links := doc.Find(".web-result h2 a[href]")
	for _, link := range links.EachIter() {
		block := link.Closest(".web-result")
		target, ok := destination(link.AttrOr("href", ""))
		if !ok || block.HasClass("result--ad") {
			continue
		}
		if h, ok := newHit(link.Text(), block.Find(".result__snippet").Text(), target); ok {
			page.hits = append(page.hits, h)
		}
	}
	switch {
	case len(page.hits) > 0:
		page.next = nextForm(doc)
	case doc.Find(`#challenge-form, form[action*="anomaly.js"], [class*="anomaly-modal"]`).Length() > 0:
		return page, challenge
	case links.Length() == 0 && doc.Find(".no-results, .result--no-result").Length() == 0:
		return page, unrecognised
	}
	return page, results
}

// destination returns where a link really leads, unless it is an ad or filler.
func destination(href string) (*url.URL, bool) {
	site := &url.URL{Scheme: "https", Host: "duckduckgo.com"}
	ownPage := func(u *url.URL, path string) bool {
		return u.Path == path && strings.HasSuffix("."+u.Hostname(), "."+site.Host)
	}
	target, err := site.Parse(strings.TrimSpace(href))
	if err == nil && ownPage(target, "/l/") {
		target, err = url.Parse(target.Query().Get("uddg"))
	}
	return target, err == nil && !ownPage(target, "/y.js") && !strings.HasPrefix(target.String(), "http://www.google.com/search?q=")
}

// nextForm returns the fields behind the Next button, whose token the next page needs.
func nextForm(doc *goquery.Document) url.Values {
	var fields url.Values
	form := doc.Find(`.nav-link form:has(input[type=submit][value^="Next"])`).Last()
	for _, input := range form.Find("input[type=hidden][name]").EachIter() {
		if fields == nil {
			fields = url.Values{}
		}
		fields.Set(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	return fields
}
