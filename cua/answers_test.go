package main

import (
	"fmt"
	"image"
	"net/http"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAnAnswerShowsWhatTheActionDid(t *testing.T) {
	t.Parallel()
	var terms strings.Builder
	for i := range 400 {
		fmt.Fprintf(&terms, "<p>Clause %d binds both parties for the whole term.", i)
	}
	v := visit(t, serveSite(t, map[string]string{
		"/": `<button onclick="ask.hidden = false">Cancel plan</button>
<input aria-label=Port oninput="clearTimeout(window.timer); timer = setTimeout(() => log(value + 'erdam'), 350)">` + terms.String() +
			`<button onclick="log('signed')">Sign</button>
<div id=ask role=dialog aria-label=Sure hidden style="position: fixed; top: 40%; background: white">
No refund is given.<button onclick="ask.hidden = true">Keep it</button></div>` + logged,
		"/redrawn": `<div id=list></div><script>let names = ['Ash', 'Birch']
const draw = () => list.innerHTML = names.map(name => '<button id=' + name + '>' + name + '</button>').join('')
onclick = () => { names.unshift('Alder'); draw() }; draw()</script>`,
	}))
	v.open("/")
	port := v.ref(`textbox "Port"`)
	changes, _, _ := strings.Cut(v.click(`button "Cancel plan"`), "In view:")
	servetest.Contains(t, changes, "Changed:", `dialog "Sure"`, "No refund is given.")
	servetest.Lacks(t, changes, "Clause")
	servetest.Lacks(t, v.do("snapshot", args{"ref": v.ref("dialog")}), "Clause")
	servetest.Contains(t, v.click(`button "Keep it"`), "3 lines fewer")
	servetest.Contains(t, v.do("type", args{"ref": port, "text": "Rott"}), "Log: Rotterdam")
	servetest.Contains(t, v.do("click", args{"text": "Sign"}), "Log: signed", "Clause 399")
	servetest.Lacks(t, v.page, "Clause 0 ")
	servetest.Contains(t, v.do("snapshot", args{"text": "clause 217"}), "Clause 216", "Clause 217", "Clause 218")
	servetest.Equal(t, strings.Count(v.page, "Clause"), 3)
	servetest.Contains(t, v.do("snapshot", args{"text": "penalty"}), "none of the")
	servetest.Contains(t, v.do("snapshot", nil), port+` textbox "Port"`)

	v.open("/redrawn")
	servetest.Contains(t, v.click(`button "Birch"`), "@e3 button \"Alder\"\n@e1 button \"Ash\"\n@e2 button \"Birch\"")
}

func brokenSite(t *testing.T) string {
	t.Helper()
	return serveSite(t, map[string]string{
		"/":     `<main id=app></main><script src=/bundle.js></script><script>console.log('booting', {step: 1}); render(app)</script>`,
		"/tall": `<body style="margin: 0; height: 1500px"><button style="width: 120px; height: 40px">Go</button>`,
	}, func(mux *http.ServeMux) {
		mux.HandleFunc("/admin", func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password == "sesame" {
				fmt.Fprint(w, "Welcome")
				return
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="admin"`)
			http.Error(w, "Who is there?", http.StatusUnauthorized)
		})
	})
}

func TestABrokenPageSaysWhy(t *testing.T) {
	t.Parallel()
	v := visit(t, brokenSite(t))
	servetest.Contains(t, v.open("/"), "(the page is empty)", "/bundle.js: HTTP 404", "render is not defined")
	servetest.Lacks(t, strings.Join(v.Tools(), " "), "console", "evaluate", "resize", "upload")
	servetest.Contains(t, v.Call(t.Context(), "browser_navigate", args{"url": v.site + "/admin"}).Text, "HTTP 401", "NAME:PASSWORD@")
	servetest.Contains(t, v.do("navigate", args{"url": strings.Replace(v.site, "//", "//ada:sesame@", 1) + "/admin"}), "Welcome")
	servetest.Lacks(t, v.page, "sesame")
}

func TestADevelopersTools(t *testing.T) {
	t.Parallel()
	v := visit(t, brokenSite(t), "CUA_DEVELOPER_TOOLS=true")
	v.open("/")
	servetest.Contains(t, v.do("console", nil), "log: booting {step: 1}", "failed request: GET", "error: Uncaught ReferenceError")
	servetest.Lacks(t, v.do("console", args{"errors": true}), "booting")
	for script, want := range map[string]string{
		"6 * 7": "42", "() => ({id: app.id})": `{"id":"app"}`, "(await fetch('/gone')).status": "404", "app": `<main id="app"></main>`,
	} {
		servetest.Equal(t, v.do("evaluate", args{"script": script}), want)
	}
	v.Fail("browser_evaluate", args{"script": "absent()"}, "absent is not defined")
	servetest.Contains(t, v.do("evaluate", args{"script": "['x'.repeat(1e6)]"}), "cut: the result has")

	v.open("/tall")
	servetest.Contains(t, v.do("console", nil), "no messages")
	v.do("resize", args{"width": 400, "height": 700})
	size := func(given args) image.Point {
		return pictureOf(t, v.Call(t.Context(), "browser_vision", given)).Bounds().Size()
	}
	servetest.Equal(t, size(nil), image.Pt(400, 700))
	servetest.Equal(t, size(args{"full": true}).Y, 1500)
	servetest.Equal(t, size(args{"ref": "@e1"}), image.Pt(120, 40))
}
