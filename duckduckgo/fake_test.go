package main

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/webtest"
)

type object = webtest.Object

const (
	challengePage = `<form id="challenge-form" action="//duckduckgo.com/anomaly.js?sv=html"><div class="anomaly-modal__title">Select ` +
		`all ducks</div></form>`
	emptyPage = `<div id="links"><div class="result web-result result--no-result"><div class="no-results">No  results.</div></div></div>`
	fakeHits  = 30
)

func wrapped(target string) string {
	return "//duckduckgo.com/l/?uddg=" + url.QueryEscape(target) + "&rut=9f0c"
}

func resultBlock(class, href, title string) string {
	return fmt.Sprintf(`<div class="result results_links %s "><h2 class="result__title"><a href="%s" class="result__a">%s</a></h2>
		<a class="result__snippet">Some <b>matched</b>
		text &amp; more</a></div>`, class, html.EscapeString(href), title)
}

// newFake is DuckDuckGo. It challenges a request for a later page that lacks the token of the first.
func newFake(t *testing.T) *webtest.Fake {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /html/", func(w http.ResponseWriter, r *http.Request) {
		q := r.PostFormValue("q")
		from, _ := strconv.Atoi(r.PostFormValue("s"))
		switch {
		case len(q) >= 500 || !slices.Contains([]string{"", "d", "w", "m", "y"}, r.PostFormValue("df")):
			w.WriteHeader(http.StatusBadRequest)
		case strings.Contains(" "+q, " !w"):
			http.Redirect(w, r, "/elsewhere", http.StatusSeeOther)
		case from > 0 && r.PostFormValue("vqd") != "4-"+q:
			webtest.Reply(http.StatusAccepted, challengePage)(w, r)
		default:
			fmt.Fprint(w, fakeResults(q, from))
		}
	})
	return webtest.Serve(t, mux)
}

func fakeResults(q string, from int) string {
	to := min(from+15, fakeHits)
	if from == 0 {
		to = 10
	}
	page := []string{
		"<title>" + html.EscapeString(q) + `</title><div id="links">`,
		resultBlock("result--ad web-result", "https://shop.example/", "Ad"),
		resultBlock("web-result", wrapped("https://duckduckgo.com/y.js?ad=1"), "Ad"),
		resultBlock("web-result", "javascript:void(0)", "Script"),
		resultBlock("web-result", "https://%zz/", "Broken"),
	}
	for i := max(from-1, 0); i < to; i++ { // a later page repeats a hit
		page = append(page, resultBlock("web-result", wrapped(fmt.Sprintf("https://example.org/%d?a=b%%26c+d",
			i)), fmt.Sprintf("Hit <b>%d</b>", i)))
	}
	button := func(label string, s int) {
		page = append(page,
			fmt.Sprintf(`<div class="nav-link"><form method="post"><input type="submit" value="%s"><input type="hidden" name="s" value="%d">
			<input type="hidden" name="q" value="%s"><input type="hidden" name="vqd" value="4-%[3]s"></form></div>`, label, s, html.EscapeString(q)))
	}
	if from > 0 {
		button("Previous", 0)
	}
	if to < fakeHits {
		button("Next", to)
	}
	return strings.Join(page, "\n") + "</div>"
}

// newFakeSearXNG answers as SearXNG 9fea41204 did with two engines, of which "bad" always fails.
func newFakeSearXNG(t *testing.T) *webtest.Fake {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /config", webtest.Reply(http.StatusOK, `{"engines":[
		{"name":"good","categories":["general"],"enabled":true,"paging":true},
		{"name":"bad","categories":["general"],"enabled":true,"paging":true},
		{"name":"currency","categories":["general"],"enabled":true,"paging":false}]}`))
	mux.HandleFunc("GET /search", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("pageno"))
		if r.FormValue("format") != "json" || page < 1 {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		isCommand := func(word string) bool { return slices.Contains([]string{"<500", ":is", "!x", "!!"}, word) }
		q := strings.Join(slices.DeleteFunc(strings.Fields(r.FormValue("q")), isCommand), " ")
		hits := []object{}
		reply := object{"answers": []any{}, "infoboxes": []any{}, "unresponsive_engines": [][]string{{"bad", "HTTP error"}}}
		switch q {
		case "nothing":
		case "all fail":
			reply["unresponsive_engines"] = [][]string{{"bad", "HTTP error"}, {"good", "HTTP error"}}
		case "md5 abc":
			reply["answers"] = []object{{"url": nil, "template": "answer/legacy.html", "answer": "md5 hash digest: 9001"}}
		case "ada":
			reply["infoboxes"] = []object{{
				"infobox": "Ada Lovelace", "id": "https://example.org/ada", "content": "English mathematician", "url": nil,
				"attributes": []object{{"label": "Born", "value": "1815"}},
			}}
		default:
			for i := page*3 - 3; i < min(page*3, 6); i++ {
				hits = append(hits, object{"title": fmt.Sprint("Hit ", i), "content": q, "url": fmt.Sprint("https://example.org/", i)})
			}
		}
		reply["results"] = hits
		webtest.JSON(w, http.StatusOK, reply)
	})
	return webtest.Serve(t, mux)
}
