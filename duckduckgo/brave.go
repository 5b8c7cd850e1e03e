package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/httpclient"
)

// What Brave's API takes. It refuses any other country or language.
const (
	braveMaxLength, braveMaxWords = 400, 50
	bravePageSize, braveLastPage  = 20, 9

	braveCountries = "AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA"
	braveLanguages = "ar bg ca cs da de en es et fi fr he hr hu is it jp ko lt lv ms nb nl pl pt-br pt-pt ro ru sk sl sv th tr uk vi " +
		"zh-hans zh-hant"
)

type brave struct {
	client *httpclient.Client
	hasKey bool
}

func newBrave(c config) brave {
	return brave{hasKey: c.BraveKey != "", client: httpclient.New(httpclient.Service{
		Name: "Brave", URL: c.BraveURL, Key: c.BraveKey, Header: http.Header{"X-Subscription-Token": {string(c.BraveKey)}},
		Timeout: c.Timeout, MaxReply: maxResultsPage, Explain: explainBrave,
		URLSetting: "BRAVE_URL", KeySetting: "BRAVE_API_KEY", TimeoutSetting: "DUCKDUCKGO_TIMEOUT",
	})}
}

func explainBrave(e *httpclient.Error) {
	switch {
	case bytes.Contains(e.Body, []byte("SUBSCRIPTION_TOKEN_INVALID")): // its status is 422
		e.Kind = httpclient.Unauthorized
	case e.Kind == httpclient.NotFound:
		e.Kind = httpclient.BadReply
	case e.Kind == httpclient.RateLimited && e.Reset.IsZero():
		e.Reset = time.Now().Add(braveWait(e.Header))
		e.Transient = true
	}
}

// braveWait reads headers that have a number for each limit, as in "0, 1500" for this second's and this month's.
func braveWait(header http.Header) time.Duration {
	numbers := func(name string) []string { return strings.Fields(strings.ReplaceAll(header.Get(name), ",", " ")) }
	limits, left, resets := numbers("X-Ratelimit-Limit"), numbers("X-Ratelimit-Remaining"), numbers("X-Ratelimit-Reset")
	wait := time.Second
	for i := range min(len(limits), len(left), len(resets)) {
		seconds, _ := strconv.ParseInt(resets[i], 10, 32) // an odd value adds no wait
		if left[i] == "0" && limits[i] != "0" {           // a limit of 0 is none
			wait = max(wait, time.Duration(seconds)*time.Second)
		}
	}
	return wait
}

// braveRegion returns Brave's names for a region's country and language. One that it lacks is empty.
func braveRegion(r region) (country, language string) {
	locale := r.locale()
	language, country, _ = strings.Cut(locale, "-")
	own := map[string]string{
		"ja-JP": "jp", "no-NO": "nb", "pt-BR": "pt-br", "pt-PT": "pt-pt", "zh-CN": "zh-hans", "zh-HK": "zh-hant", "zh-TW": "zh-hant",
	}
	known := func(name, names string) string {
		if slices.Contains(strings.Fields(names), name) {
			return name
		}
		return ""
	}
	return known(country, braveCountries), known(cmp.Or(own[locale], language), braveLanguages)
}

func (brave) firstRequest(q query) url.Values {
	request := url.Values{
		"q": {q.text}, "count": {strconv.Itoa(bravePageSize)}, "offset": {"0"}, "result_filter": {"web,query"}, "text_decorations": {"false"},
	}
	if q.region != "" {
		country, language := braveRegion(q.region)
		request.Set("country", cmp.Or(country, "ALL"))
		if language != "" {
			request.Set("search_lang", language)
		}
	}
	if q.period != anyTime {
		request.Set("freshness", "p"+q.period[:1])
	}
	return request
}

func (brave) caveat(q query) string {
	if q.region == "" {
		return ""
	}
	switch country, language := braveRegion(q.region); {
	case country == "" && language == "":
		return fmt.Sprintf("Brave lacks the region %s, so that was not used.", q.region)
	case country == "":
		return fmt.Sprintf("Brave lacks the country of %s, so only its language was used.", q.region)
	case language == "":
		return fmt.Sprintf("Brave lacks the language of %s, so only its country was used.", q.region)
	}
	return ""
}

type braveReply struct {
	Type  string
	Query struct {
		Altered string
		More    bool `json:"more_results_available"`
	}
	Web struct { // absent if nothing was found
		Results []struct{ Title, Description, URL string }
	}
}

func (b brave) get(ctx context.Context, request url.Values) (page resultsPage, err error) {
	if !b.hasKey {
		return page, b.client.Failure(httpclient.Unauthorized, "")
	}
	if q := request.Get("q"); utf8.RuneCountInString(q) > braveMaxLength || len(strings.Fields(q)) > braveMaxWords {
		return page, fmt.Errorf(`"query" may have %d characters and %d words at Brave; use a few keywords`, braveMaxLength, braveMaxWords)
	}
	var reply braveReply
	if err := b.client.Get(ctx, httpclient.At("/res/v1/web/search"), request, &reply); err != nil {
		return page, err
	}
	if reply.Type != "search" {
		return page, b.client.Unexpected("is not a search result")
	}
	for _, r := range reply.Web.Results {
		if target, err := url.Parse(r.URL); err == nil {
			// Descriptions come with HTML entities, even without decorations.
			if h, ok := newHit(html.UnescapeString(r.Title), html.UnescapeString(r.Description), target); ok {
				page.hits = append(page.hits, h)
			}
		}
	}
	if reply.Query.Altered != "" {
		page.note = fmt.Sprintf("Brave corrected the query to %.400q.", reply.Query.Altered)
	}
	// Its offset counts pages, not results.
	if number, _ := strconv.Atoi(request.Get("offset")); reply.Query.More && number < braveLastPage {
		page.next = maps.Clone(request)
		page.next.Set("offset", strconv.Itoa(number+1))
	}
	return page, nil
}
