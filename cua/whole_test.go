package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAPartOfAnEditorNeverPassesForTheWhole(t *testing.T) {
	t.Parallel()
	v := visit(t, widgetSite(t), "CUA_DEVELOPER_TOOLS=true", "CUA_BROWSER_TIMEOUT=90s")
	var lines strings.Builder
	for i := range 400 {
		fmt.Fprintf(&lines, "\tcall(%d)\n", i)
	}
	holds := func() string {
		return servetest.Decode[[]string](t, v.do("evaluate", args{"script": "[content()]"}))[0]
	}
	for _, page := range []string{"codemirror5.html", "codemirror6.html", "monaco.html"} {
		t.Log(page)
		v.open("/pages/" + page)
		servetest.Lacks(t, v.do("wait", args{"text": "old second", "timeout": 60}), "only a part")
		editor := v.ref(`textbox "[^"]*" value="old first`)
		v.do("type", args{"ref": editor, "old": "old first\nold second", "text": lines.String()})
		v.shows("only a part of the editor's text: lines ", " to 401")
		servetest.Contains(t, v.do("read", nil), "only a part")
		v.do("scroll", args{"ref": editor, "direction": "up"})
		v.Fail("browser_type", args{"ref": editor, "text": "call(399)"}, "401 lines", "nothing was done")
		v.Fail("browser_type", args{"ref": editor, "old": "call(400)", "text": ""}, "does not hold")
		v.Fail("browser_type", args{"ref": editor, "old": "call(20", "text": ""}, "11 times")

		v.do("type", args{"ref": editor, "old": "\tcall(200)\n", "text": "\tif (x) {\n"})
		servetest.Equal(t, holds(), strings.Replace(lines.String(), "call(200)", "if (x) {", 1))
		servetest.Contains(t, v.do("snapshot", args{"ref": editor}), `value="\tcall(0)\n`, `if (x) {`, `call(399)\n"`)
		v.do("type", args{"ref": editor, "text": "anew"})
		servetest.Equal(t, holds(), "anew")
	}
	v.open("/pages/quill.html")
	v.do("wait", args{"text": "old second", "timeout": 60})
	v.do("type", args{"ref": v.ref(`textbox "[^"]*" value="old first`), "old": "second", "text": "2nd"})
	servetest.Equal(t, holds(), "old first\nold 2nd")
	v.open("/pages/grid.html")
	v.do("wait", args{"text": "Item 1", "timeout": 60})
	servetest.Contains(t, v.do("snapshot", nil), "rows are drawn")
}

const awkwardControls = `<title>Controls</title><p id=said></p>
<div role=menu aria-haspopup=menu aria-label=Account style="width:30px;height:20px" onclick="said.append('menu ')"></div>
<side-link><b>Agenda</b></side-link>
<div onclick=1 style="display:inline-block;background:grey"><div role=button aria-label=Run><button aria-label=Run>▶</button></div></div>
<table><tr><td>guest<td><img alt=Blocked width=9 height=9></table>
<div role=table><div role=row><span role=cell>lamp</span><span role=cell onmouseover=1></span><span role=cell>zigbee</span></div></div>
<div role=slider tabindex=0 aria-label=Keys aria-valuenow=3 aria-valuemax=9
	onkeydown="this.ariaValueNow -= event.key == 'ArrowLeft' ? 1 : -1">o</div>
<div role=slider aria-label=Track aria-valuenow=0 style="width:400px;height:20px"
	onclick="this.ariaValueNow = Math.round(event.offsetX / 4)"></div>
<p style="position:relative"><button>Bin</button><span style="position:absolute;inset:0">Lid</span></p>
<div inert><button>Asleep</button></div>
<div aria-hidden=true><button>Unread</button><div role=dialog><button onclick="said.append('agreed')">Agree</button></div></div>
<div style="height:60px;overflow:auto"><div style="height:9000px"><p>a<p>b<p>c<p>d<p>e<p>f<p>g<p>h</div></div>
<textarea aria-label=Long id=long></textarea><div id=host></div>
<script>
long.value = 'start ' + 'and on '.repeat(400) + 'end'
document.querySelector('side-link').attachShadow({mode: 'open'}).innerHTML =
	'<a href=#agenda style="position:relative"><slot></slot><i style="position:absolute;inset:0"></i></a>'
host.attachShadow({mode: 'open'}).innerHTML =
	'<button onclick="this.nextSibling.showModal()">Ask</button><dialog><button>Yes</button></dialog>'
</script>`

func TestWhatAPersonCanUseHasARefAndNothingElseHas(t *testing.T) {
	t.Parallel()
	v := visit(t, serveSite(t, map[string]string{"/": awkwardControls}))
	v.open("/")
	page := v.do("snapshot", nil)
	servetest.Contains(t, page, `"lamp |  | zigbee"`, "only the rows near the view", "cut at 2000 characters")
	servetest.Lacks(t, page, "Asleep", "Unread", `clickable ""`)
	servetest.Equal(t, strings.Count(page, `"Run"`), 1)
	servetest.Contains(t, v.do("read", nil), "guest | Blocked")

	v.do("click", args{"text": "Account"})
	v.do("click", args{"ref": ref(t, page, `button "Agree"`)})
	v.shows("menu agreed")
	servetest.Contains(t, v.do("click", args{"text": "Agenda"}), "#agenda")
	v.do("type", args{"ref": ref(t, page, `slider "Keys"`), "text": "7"})
	v.do("type", args{"ref": ref(t, page, `slider "Track"`), "text": "35"})
	v.Fail("browser_type", args{"ref": ref(t, page, `slider "Keys"`), "text": "10"}, "from 0 to 9")
	v.do("snapshot", nil)
	v.shows(`"Keys" value="7"`, `"Track" value="35"`)
	v.Fail("browser_click", args{"text": "Agenda", "action": "drag", "to": v.ref(`button "Bin"`)}, `covered by <span> "Lid"`)

	long := v.ref(`textbox "Long"`)
	v.Fail("browser_type", args{"ref": long, "text": "start"}, "only a part was shown")
	v.do("type", args{"ref": long, "old": "end", "text": "finish"})
	servetest.Contains(t, v.do("snapshot", args{"ref": long}), `value="start and on`, `on finish"`)

	v.do("click", args{"text": "Ask"})
	page = v.do("snapshot", nil)
	servetest.Contains(t, page, `button "Yes"`)
	servetest.Lacks(t, page, "Agenda")
}

func TestAListThatDrawsOnlySomeRowsIsReadToItsEnd(t *testing.T) {
	t.Parallel()
	const draw = `<script>
const draw = (rows, offset) => rows.innerHTML = Array.from({length: 60}, (_, i) => i)
	.filter(i => 30 * i > offset - 60 && 30 * i < offset + 330)
	.map(i => '<div role=listitem style="position: absolute; top: ' + 30 * i + 'px">Row ' + i + '.</div>').join('')
const shadow = host.attachShadow({mode: 'open'})
shadow.innerHTML = '<div style="height: 300px"><div style="position: relative; height: 1800px"></div></div>'
const pane = shadow.firstChild, rows = pane.firstChild
pane.style.overflow = location.search.slice(1)
let offset = 0
if (pane.style.overflow === 'auto') pane.onscroll = () => draw(rows, pane.scrollTop)
else pane.onwheel = event => {
	offset = Math.min(Math.max(offset + 50 * Math.sign(event.deltaY), 0), 1500)
	rows.style.top = -offset + 'px'
	draw(rows, offset)
}
draw(rows, 0)</script>`
	v := visit(t, serveSite(t, map[string]string{"/": "<div id=host></div>" + draw}))
	for _, overflow := range []string{"auto", "hidden"} {
		read := v.open("/?" + overflow)
		v.shows("only the rows near the view")
		for range 7 {
			read += v.do("scroll", args{"direction": "down"})
		}
		for i := range 60 {
			servetest.Contains(t, read, fmt.Sprintf("Row %d.", i))
		}
	}
}

func TestRequestsAreReadWithoutTheirCredentials(t *testing.T) {
	t.Parallel()
	const page = `<script>fetch('/api?q=1&access_token=in-query', {method: 'POST', headers: {Authorization: 'Bearer in-header'},
		body: 'user=guest&password=in-form'}).then(r => r.text()).then(() => document.write('fetched'))</script>`
	v := visit(t, serveSite(t, map[string]string{"/": page}, func(mux *http.ServeMux) {
		mux.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusTeapot)
			_, _ = io.WriteString(w, `{"reason":"no coffee","token":"in-answer"}`)
		})
	}), "CUA_DEVELOPER_TOOLS=true")
	v.open("/")
	v.do("wait", args{"text": "fetched", "timeout": 60})
	listed := v.do("requests", args{"text": "/api"})
	servetest.Contains(t, listed, "POST", "418")
	number, _, _ := strings.Cut(listed, ":")
	read := v.do("requests", args{"number": number})
	servetest.Contains(t, read, "q=1", "user=guest", "no coffee", "Authorization: [redacted")
	servetest.Lacks(t, listed+read, "in-query", "in-header", "in-form", "in-answer")
}

func TestTheSimpleSetTakesNames(t *testing.T) {
	t.Parallel()
	site := serveSite(t, map[string]string{"/": `<form><label>Home town <input name=town></label><input name=pet><button>Go</button></form>`})
	c := servetest.Start(t, server(), append(browserEnv(t), "MCP_TOOLSET=simple")...)
	c.OK("browser_navigate", args{"url": site})
	c.Fail("browser_type", args{"field": "surname", "text": "x"}, "Home town")
	c.OK("browser_type", args{"field": "town", "text": "Ely"})
	c.OK("browser_type", args{"field": "town", "old": "ly", "text": "ton"})
	servetest.Contains(t, c.OK("browser_click", args{"text": "Go"}), "town=Eton")
}
