package main

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

const braveKey = "BSA-made-up-key"

func braveEnv(url string) []string { return []string{"BRAVE_URL=" + url, "BRAVE_API_KEY=" + braveKey} }

// newFakeBrave has 45 results for any query but "nothing". It knows only a few of Brave's countries and languages.
func newFakeBrave(t *testing.T) *webtest.Fake {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /res/v1/web/search", func(w http.ResponseWriter, r *http.Request) {
		refuse := func(code string) {
			webtest.JSON(w, http.StatusUnprocessableEntity, object{"type": "ErrorResponse", "error": object{"code": code, "detail": "No."}})
		}
		allows := func(name string, values ...string) bool {
			return !r.URL.Query().Has(name) || slices.Contains(values, r.FormValue(name))
		}
		q := r.FormValue("q")
		count, _ := strconv.Atoi(r.FormValue("count"))
		page, _ := strconv.Atoi(r.FormValue("offset"))
		if r.Header.Get("X-Subscription-Token") != braveKey {
			refuse("SUBSCRIPTION_TOKEN_INVALID")
			return
		}
		if q == "" || len(q) > 400 || count < 1 || count > 20 || page > 9 || !allows("freshness", "pd", "pw", "pm", "py") ||
			!allows("country", "ALL", "GB", "JP", "ID") || !allows("search_lang", "en", "jp", "cs") {
			refuse("VALIDATION")
			return
		}
		about := object{"original": q, "more_results_available": q != "nothing" && (page+1)*count < 45}
		reply := object{"type": "search", "query": about}
		if q == "ketle" {
			about["altered"] = "kettle"
		}
		description := "It&#x27;s <strong>hot</strong>"
		if r.FormValue("text_decorations") == "false" {
			description = "It&#x27;s hot"
		}
		var hits []object
		for i := page * count; i < min((page+1)*count, 45); i++ {
			hits = append(hits, object{"title": fmt.Sprint("Brave ", i), "description": description, "url": fmt.Sprint("https://example.org/", i)})
		}
		if q != "nothing" {
			reply["web"] = object{"type": "search", "results": hits}
		}
		webtest.JSON(w, http.StatusOK, reply)
	})
	return webtest.Serve(t, mux)
}

func TestBrave(t *testing.T) {
	fake := newFakeBrave(t)
	c, duck := start(t, braveEnv(fake.URL)...)
	servetest.Equal(t, servetest.Get[searchResult](c, "search", object{"query": "ketle", "offset": 44}), searchResult{
		Result: "Title: Brave 44\nDescription: It's hot\nURL: https://example.org/44\n\n", Service: "Brave", Count: 1,
		Note: `Brave corrected the query to "kettle".`,
	})
	c.OK("search", object{"query": "a&b", "region": "jp", "time_range": "week"})
	servetest.Equal(t, fake.Requests("")[3].Query.Encode(),
		"count=20&country=JP&freshness=pw&offset=0&q=a%26b&result_filter=web%2Cquery&search_lang=jp&text_decorations=false")
	servetest.Contains(t, c.OK("search", object{"query": "x", "region": "cz-cs"}), "only its language")
	servetest.Contains(t, c.OK("search", object{"query": "x", "region": "id-id"}), "only its country")
	servetest.Contains(t, c.OK("search", object{"query": "nothing"}), "No results")
	servetest.Equal(t, len(duck.Requests("")), 0)
	servetest.Contains(t, c.OK("search", object{"query": strings.Repeat("a ", 51)}), `"service":"DuckDuckGo"`, "50 words")
}

func TestBravesWaitIsThatOfTheLimitThatWasReached(t *testing.T) {
	for headers, want := range map[[2]string]time.Duration{
		{"1, 2000", "0, 1500"}: time.Second, {"1, 2000", "1, 0"}: time.Hour, {"50, 0", "0, 0"}: time.Second, {}: time.Second,
	} {
		header := http.Header{"X-Ratelimit-Limit": {headers[0]}, "X-Ratelimit-Remaining": {headers[1]}, "X-Ratelimit-Reset": {"1, 3600"}}
		servetest.Equal(t, braveWait(header), want)
	}
}

func TestBravesFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{
		Env:            func(url string) []string { return append(braveEnv(url), "SEARCH_SERVICES=brave") },
		TimeoutSetting: "DUCKDUCKGO_TIMEOUT", Key: braveKey, KeySetting: "BRAVE_API_KEY",
		Calls: map[string]object{"search": {"query": "x"}},
	})
}

func TestServicesAreTriedInOrder(t *testing.T) {
	searx, brave := newFakeSearXNG(t), newFakeBrave(t)
	c, duck := start(t, "SEARXNG_URL="+searx.URL, "BRAVE_URL="+brave.URL, "BRAVE_API_KEY=a-wrong-key",
		"SEARCH_SERVICES=DuckDuckGo, brave,searxng")
	servetest.Contains(t, c.OK("search", object{"query": "a"}), `"service":"DuckDuckGo"`)
	duck.Override("", webtest.Reply(http.StatusAccepted, challengePage))
	servetest.Contains(t, c.OK("search", object{"query": "b"}), `"service":"SearXNG"`, "DuckDuckGo failed", "Check BRAVE_API_KEY")
	c.Fail("search", object{"query": "all fail"}, "may not end", "Brave refused the credentials", "SearXNG is unavailable")

	keyless, _ := start(t, "SEARCH_SERVICES=brave,searxng", "BRAVE_URL="+brave.URL)
	keyless.Fail("search", object{"query": "a"}, "Set BRAVE_API_KEY", "SEARXNG_URL")
}

func TestAServiceThatTimedOutIsNotWaitedForAgain(t *testing.T) {
	slow, quick := newFakeSearXNG(t), new(timedEngine)
	slow.Override("", webtest.Stall)
	all := services{
		newSearcher("SearXNG", newSearXNG(config{SearXNG: settings.URL(slow.URL), Timeout: 50 * time.Millisecond}), 0),
		newSearcher("quick", quick, 0),
	}
	for _, want := range []string{"SearXNG failed", "comes last"} {
		got, err := all.ask(t.Context(), query{text: want, period: anyTime}, 0, 1)
		servetest.Must(t, err)
		servetest.Equal(t, []any{got.service, len(got.skipped)}, []any{"quick", 1})
		servetest.Contains(t, got.skipped[0], want)
	}
}

// startWithPages returns a client whose search finds four pages on the fake itself.
func startWithPages(t *testing.T, more ...string) (*servetest.Client, *webtest.Fake) {
	c, site := start(t, append(more, allowPrivate)...)
	var results strings.Builder
	for _, path := range []string{"/kettles", "/gone", "/ducks", "/fourth"} {
		results.WriteString(resultBlock("web-result", wrapped(site.URL+path), path))
	}
	filler := strings.Repeat("<h2>History</h2><p>"+strings.Repeat("People have long liked tea. ", 40)+"</p>", 20)
	site.Override("/html/", page("text/html", results.String()))
	site.Override("/kettles", page("text/html", "<article>"+filler+"<h2>Descaling</h2><p>Use citric acid.</p>"+filler+"</article>"))
	site.Override("/ducks", page("text/html", "<p>Ducks eat seeds.</p>"))
	return c, site
}

func TestOneSearchCanAnswerAQuestion(t *testing.T) {
	c, site := startWithPages(t)
	args := object{"query": "how to descale"}
	servetest.Lacks(t, c.OK("search", args), "citric")
	args["passages"] = true
	got := servetest.Get[searchResult](c, "search", args)
	servetest.Equal(t, []any{got.Count, len(got.Passages), got.Passages[0].URL}, []any{4, 1, site.URL + "/kettles"})
	servetest.Contains(t, got.Passages[0].Text, "## Descaling\nUse citric acid.")
	servetest.Lacks(t, got.Passages[0].Text, "liked tea")
	servetest.Contains(t, got.Note, "/gone: not found", "/ducks: no part")
	servetest.Equal(t, len(site.Requests("/fourth")), 0)

	small, _ := startWithPages(t, "MCP_MAX_OUTPUT=2000")
	servetest.Contains(t, servetest.Get[searchResult](small, "search", object{"query": "tea", "passages": true}).Passages[0].Text, "liked tea")
	simple, _ := startWithPages(t, "MCP_TOOLSET=simple")
	servetest.Contains(t, simple.OK("web_search", object{"query": "how to descale"}), "citric acid")
}

func TestAGuardOnFetchCoversPassages(t *testing.T) {
	for _, tc := range []struct {
		env        []string
		tool, want string
	}{
		{[]string{"MCP_TOOLS=search"}, "search", "MCP_TOOLS"},
		{[]string{"MCP_CONFIRM=fetch"}, "search", "MCP_CONFIRM"},
		{[]string{"MCP_ALLOWED_HOSTS=example.org"}, "search", "MCP_ALLOWED_HOSTS"},
		{[]string{"MCP_TOOLSET=simple", "MCP_TOOLS=web_search"}, "web_search", "/kettles"},
		{[]string{"MCP_TOOLSET=simple", "MCP_CONFIRM=fetch_url"}, "web_search", "/kettles"},
	} {
		c, site := startWithPages(t, tc.env...)
		servetest.Contains(t, c.Call(t.Context(), tc.tool, object{"query": "descale", "passages": true}).Text, tc.want)
		servetest.Equal(t, len(site.Requests("/kettles")), 0)
	}
}
