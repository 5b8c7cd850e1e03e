package main

import (
	"compress/flate"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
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
		{"text/html; charset=iso-8859-1", `[{"a_b": "Vec<é>"}]`, `[{"a_b": "Vec<é>"}]`},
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
		"image/png":                   page("image/png", "\x89PNG\r\n\x1a\n"),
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

func TestFetchFollowsARefreshWithItsCookies(t *testing.T) {
	c, site := start(t, allowPrivate)
	site.Override("/start", webtest.Reply(http.StatusOK, `<meta http-equiv=Refresh content="0; URL='/gate'">Wait`,
		"Content-Type", "text/html", "Set-Cookie", "seen=1"))
	site.Override("/gate", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "cookies: [%s]", r.Header.Get("Cookie")) })
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/start"}), "cookies: [seen=1]", site.URL+"/gate")
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/gate"}), "cookies: []")

	refresh := func(path, content string) {
		site.Override(path, page("text/html", `<meta http-equiv=refresh content="`+content+`"><p>Here`))
	}
	refresh("/reloads", "5")
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/reloads"}), `"content":"Here"`)
	refresh("/later", "600;url=/gate")
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/later"}), `"content":"Here"`, "would go on to "+site.URL+"/gate")
	refresh("/ping", "0;url=/pong")
	refresh("/pong", "0;url=/ping")
	c.Fail("fetch", object{"url": site.URL + "/ping"}, "circle")
	refresh("/scheme", "0;url=mailto:a@example.org")
	c.Fail("fetch", object{"url": site.URL + "/scheme"}, "forwards to mailto:", "address refused")
}

func TestFetchDecodesOrRefusesACompression(t *testing.T) {
	c, site := start(t, allowPrivate)
	serve := func(encoding, text string, compress func(io.Writer) io.WriteCloser) {
		var body strings.Builder
		w := compress(&body)
		fmt.Fprint(w, text)
		w.Close()
		site.Override("", webtest.Reply(http.StatusOK, body.String(), "Content-Type", "text/plain", "Content-Encoding", encoding))
	}
	withZlib := func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }
	bare := func(w io.Writer) io.WriteCloser {
		compressor, _ := flate.NewWriter(w, flate.BestSpeed)
		return compressor
	}
	for _, compress := range []func(io.Writer) io.WriteCloser{withZlib, bare} {
		serve("deflate", "High tide", compress)
		servetest.Contains(t, c.OK("fetch", object{"url": site.URL}), `"content":"High tide"`)
	}
	serve("deflate", strings.Repeat("x", maxPage+1), bare)
	c.Fail("fetch", object{"url": site.URL}, "too large")
	serve("br", "High tide", bare)
	c.Fail("fetch", object{"url": site.URL}, "compressed with br")
}

func TestFetchSaysWhatItLeftOutAndWhatItLacks(t *testing.T) {
	c, site := start(t, allowPrivate)
	text := "<main><h1>Ducks</h1>" + strings.Repeat("<p>"+strings.Repeat("Ducks eat seeds and snails. ", 20), 6) + "</main>"
	shell := `<script src=app.js></script><div id=root>Loading</div>`
	for source, want := range map[string]string{
		text: "",
		text + "<nav>" + strings.Repeat("<a href=/a>Other birds</a>", 50) + "</nav>":                     "15% of the page's text was left out",
		text + "<ul class=comments>" + strings.Repeat("<li><b>Ann</b> Mine like peas too.", 3) + "</ul>": "Comments or reviews",
		shell: "JavaScript, which fetch does not run; the cua",
		shell + `<meta property=og:description content="All about the ducks of Kent">`: "description of itself",
	} {
		site.Override("", page("text/html", source))
		note := servetest.Get[fetchResult](c, "fetch", object{"url": site.URL}).Note
		if !strings.Contains(note, want) || want == "" && note != "" {
			t.Errorf("got the note %q, want %q", note, want)
		}
	}
}

func TestFetchReadsFilesWhateverTheirLabel(t *testing.T) {
	c, site := start(t, allowPrivate)
	for _, name := range []string{"manual.pdf", "sales.xlsx", "locked.xlsx"} {
		content, err := os.ReadFile("../internal/document/testdata/" + name)
		servetest.Must(t, err)
		site.Override("/"+name, page("text/html", string(content)))
	}
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/sales.xlsx"}), "[Sheet 1")
	c.Fail("fetch", object{"url": site.URL + "/locked.xlsx"}, "encrypted")
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL + "/manual.pdf"}), `"content":"[Page 1]`)
	c.Fail("fetch", object{"url": site.URL + "/manual.pdf#page=2"}, "the last is page 1")
}

func TestFetchWithAQuery(t *testing.T) {
	c, site := start(t, allowPrivate)
	var source strings.Builder
	for i := range 40 {
		fmt.Fprintf(&source, "<h2>Part %d</h2><p>%s", i, strings.Repeat("Ducks eat seeds, as Zoë’s do. ", 30))
		if i == 30 {
			source.WriteString("<h3>Winter</h3><p>They migrate south in October.")
		}
	}
	site.Override("", page("text/html", "<h1>Ducks</h1>"+source.String()))
	got := servetest.Get[fetchResult](c, "fetch", object{"url": site.URL, "query": "when are the ducks migrating?"})
	var offset int
	_, err := fmt.Sscanf(got.Content, "[offset %d]", &offset)
	servetest.Must(t, err)
	servetest.Equal(t, got.Content, fmt.Sprintf("[offset %d]\n# Ducks\n## Part 30\n### Winter\nThey migrate south in October.", offset))
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL, "offset": offset, "limit": 60}), "They migrate")
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL, "query": "seeds"}), "best 6 of 40")
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL, "query": "zebra"}), `"content":""`, "No part of the page")

	site.Override("", page("text/html", "<h1>Ducks</h1><p>They swim."))
	servetest.Contains(t, c.OK("fetch", object{"url": site.URL, "query": "zebra"}), "They swim", "all of it is here")
}

func TestASmallPageCannotMakeALargeOne(t *testing.T) {
	c, site := start(t, allowPrivate)
	var fonts strings.Builder
	for i := range 300 {
		fmt.Fprintf(&fonts, "<font size=%d>", i)
	}
	site.Override("", page("text/html", "<p>"+fonts.String()+strings.Repeat("<p>x", 20000)))
	servetest.Equal(t, servetest.Get[fetchResult](c, "fetch", object{"url": site.URL}).Total, 3*20000-2)

	links := strings.Repeat("<a href=x>x</a>", 5000)
	for want, source := range map[string]string{
		"<base> address is too long": `<base href="/` + strings.Repeat("a", 100000) + `/">` + links,
		"as Markdown it passes":      `<base href="/` + strings.Repeat("a", 8000) + `/">` + links,
		"unclosed links":             `<p><a href="/` + strings.Repeat("a", 8000) + `">` + strings.Repeat("<p>x", 5000),
		"more than 200000 elements":  strings.Repeat("</p>", 200001),
	} {
		site.Override("", page("text/html", source))
		c.Fail("fetch", object{"url": site.URL}, want)
	}
}

func TestConversionStopsWithItsCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (download{address: &url.URL{}}).convertHTML(ctx, "<p>x", false); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
