package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

const allowPrivate = "FETCH_ALLOW_PRIVATE_URLS=true"

func page(contentType, body string) http.HandlerFunc {
	return webtest.Reply(http.StatusOK, body, "Content-Type", contentType)
}

func TestFetchReadsTheArticle(t *testing.T) {
	c, site := start(t, allowPrivate)
	site.Override("/old", webtest.Reply(http.StatusFound, "", "Location", "/docs/ducks"))
	site.Override("/docs/ducks", page("text/html", `<title>Ducks</title><nav><a href="/">Site `+
		`menu</a></nav><script>track()</script><article><h2>Diet</h2>`+
		strings.Repeat("<p>"+strings.Repeat("Ducks eat seeds, snails and pondweed. ", 10)+"</p>", 4)+
		`<p>See <a href="geese">geese</a> too.</p><pre><code class="language-go">a := b</code></pre>
		<table><tr><th>Kind</th><th>Kg</th></tr><tr><td>Teal</td><td>0.3</td></tr></table></article>`))
	got := servetest.Get[fetchResult](c, "fetch", object{"url": site.URL + "/old"})
	servetest.Equal(t, []string{got.URL, got.Title}, []string{site.URL + "/docs/ducks", "Ducks"})
	servetest.Contains(t, got.Content, "## Diet", "[geese]("+site.URL+"/docs/geese)", "```go\na := b", "| Teal | 0.3 |")
	servetest.Lacks(t, got.Content, "Site menu", "track()")
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/old", "whole_page": true}), "Site menu")
}

func TestFetchDecodesTheDeclaredCharset(t *testing.T) {
	c, site := start(t, allowPrivate)
	for _, tc := range []struct{ contentType, body, want string }{
		{"text/html; charset=ISO-8859-1", "<p>caf\xe9", "café"},
		{"text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b", "日本"},
		{"text/html", "<!--" + strings.Repeat("-", 2000) + "><p>café", "café"},
		{"text/html", "<meta charset=iso-2022-jp><p>\x1b$BF|K\\\x1b(B", "日本"},
		{"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		{"application/json", `{"a":"<é>"}`, `{"a":"<é>"}`},
	} {
		site.Override("/page", page(tc.contentType, tc.body))
		servetest.Equal(t, servetest.Get[fetchResult](c, "fetch", object{"url": site.URL + "/page"}).Content, tc.want)
	}
}

func TestFetchPagesThroughOneReading(t *testing.T) {
	c, site := start(t, allowPrivate, "MCP_MAX_OUTPUT=2000")
	text := strings.Repeat("\"é\" line\n", 900)
	site.Override("/long", page("text/plain", text))
	for _, limit := range []int{500, 20000} {
		var all string
		for part := (fetchResult{}); all == "" || part.Truncated; all += part.Content {
			part = servetest.Get[fetchResult](c, "fetch", object{"url": site.URL + "/long", "offset": part.NextOffset, "limit": limit})
		}
		servetest.Equal(t, all, text)
	}
	servetest.Equal(t, len(site.Requests("")), 2)
}

func TestFetchFailures(t *testing.T) {
	c, site := start(t, allowPrivate)
	for want, handler := range map[string]http.HandlerFunc{
		"not found":                   http.NotFound,
		"is unavailable":              webtest.Echo(http.StatusBadGateway),
		"is unreachable":              webtest.HangUp,
		"too large":                   webtest.Flood,
		"rate limit":                  webtest.Echo(http.StatusTooManyRequests),
		"application/pdf":             page("application/pdf", "%PDF-1.7"),
		"cannot read the page's HTML": page("text/html", strings.Repeat("<div>", 5000)),
	} {
		site.Override("/page", handler)
		c.Fail("fetch", object{"url": site.URL + "/page"}, want)
	}
	site.Override("/page", page("text/html", "<script>app()</script>"))
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/page"}), "JavaScript")
	c.Fail("fetch", object{"url": "file:///notes.txt"}, "http://")

	c, site = start(t, allowPrivate, "DUCKDUCKGO_TIMEOUT=200ms")
	site.Override("", webtest.Stall)
	c.Fail("fetch", object{"url": site.URL}, "timed out")
}

func TestAnAddressMayLackItsScheme(t *testing.T) {
	servetest.Equal(t, withScheme(" example.org/wiki/Help:Contents"), "https://example.org/wiki/Help:Contents")
	servetest.Equal(t, withScheme("mailto:a@example.org"), "mailto:a@example.org")
}

func TestFetchRefusesAPrivateAddress(t *testing.T) {
	c, site := start(t)
	c.Fail("fetch", object{"url": site.URL}, "FETCH_ALLOW_PRIVATE_URLS")
	servetest.Equal(t, len(site.Requests("")), 0)
}

func TestMarkdownStaysInProportion(t *testing.T) {
	c, site := start(t, allowPrivate)
	site.Override("", page("text/html", `<table><tr><td colspan=99999999>wide<td>row</table><table><tr>`+
		strings.Repeat("<td>", 2000)+strings.Repeat("<tr><td>", 2000)+"</table>"+
		strings.Repeat("<blockquote>", 400)+"deep"))
	if got := servetest.Get[fetchResult](c, "fetch", object{"url": site.URL}); got.Total > 100 ||
		!strings.Contains(got.Content, "wide row") || !strings.Contains(got.Content, "deep") {
		t.Errorf("got %d characters: %.200s", got.Total, got.Content)
	}
}

// BenchmarkFetch sets a call to fetch beside a bare download of the same page.
func BenchmarkFetch(b *testing.B) {
	const section = `<h2>Diet</h2><p>Ducks eat <a href="/seeds">seeds</a>, snails and <em>pondweed</em>, which they find by dabbling
		in shallow water, and most kinds also graze on land in the early morning.</p><ul><li>Teal<li>Wigeon</ul>`
	for _, kib := range []int{100, 1000} {
		site := webtest.Serve(b, page("text/html", "<article>"+strings.Repeat(section, kib<<10/len(section))))
		b.Run(fmt.Sprintf("%dKiB/fetch", kib), func(b *testing.B) {
			c := servetest.Start(b, server(), append(env(site.URL), allowPrivate)...)
			for b.Loop() {
				c.OK("fetch", object{"url": site.URL})
			}
		})
		b.Run(fmt.Sprintf("%dKiB/download", kib), func(b *testing.B) {
			for b.Loop() {
				resp, err := http.Get(site.URL)
				servetest.Must(b, err)
				_, err = io.Copy(io.Discard, resp.Body)
				servetest.Must(b, err)
				resp.Body.Close()
			}
		})
	}
}
