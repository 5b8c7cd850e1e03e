package main

import (
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A visitor uses the browser tools, and knows only what they have answered.
type visitor struct {
	*servetest.Client
	t     *testing.T
	site  string
	page  string // the latest answer
	sizes []int  // of the answers to input
}

func visit(t *testing.T, site string, env ...string) *visitor {
	t.Helper()
	return &visitor{Client: servetest.Start(t, server(), append(browserEnv(t), env...)...), t: t, site: site}
}

func (v *visitor) do(tool string, given args) string {
	v.t.Helper()
	reply := v.Call(v.t.Context(), "browser_"+tool, given)
	if reply.IsError {
		v.t.Fatalf("browser_%s %v failed: %s", tool, given, reply.Text)
	}
	v.page = reply.Text
	if slices.Contains([]string{"click", "type", "press", "select"}, tool) {
		v.sizes = append(v.sizes, len([]rune(v.page)))
	}
	return v.page
}

func (v *visitor) open(path string) string {
	v.t.Helper()
	return v.do("navigate", args{"url": v.site + path})
}

// ref returns the ref on the first line that, after its ref, starts with the pattern.
func (v *visitor) ref(pattern string) string {
	v.t.Helper()
	return find(v.t, `(@e\d+) `+pattern, v.page)
}

func (v *visitor) click(pattern string) string {
	v.t.Helper()
	return v.do("click", args{"ref": v.ref(pattern)})
}

func (v *visitor) fill(pattern, text string) string {
	v.t.Helper()
	return v.do("type", args{"ref": v.ref(pattern), "text": text})
}

// shows checks the latest answer.
func (v *visitor) shows(texts ...string) {
	v.t.Helper()
	servetest.Contains(v.t, v.page, texts...)
}

// all returns the groups of every match in the latest answer.
func (v *visitor) all(pattern string) [][]string {
	var groups [][]string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(v.page, -1) {
		groups = append(groups, match[1:])
	}
	return groups
}

// A box is where a line says that its element is: the middle, and the size.
type box struct{ x, y, width, height int }

func (v *visitor) box(pattern string) box {
	v.t.Helper()
	line := find(v.t, pattern+`.*? (at=\S+ size=\S+)`, v.page)
	parts := regexp.MustCompile(`-?\d+`).FindAllString(line, -1)
	return box{number(parts[0]), number(parts[1]), number(parts[2]), number(parts[3])}
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// logged is the end of a page that shows what log was last given.
const logged = `<p id=out></p><script>function log(text) { out.textContent = 'Log: ' + text }</script>`

func TestTheSnapshotShowsWhatCanBeActedOn(t *testing.T) {
	t.Parallel()
	v := visit(t, serveSite(t, map[string]string{
		"/": `<style>.icon { display: inline-block; width: 18px; height: 18px; border: 0 } .shut::before { content: "✕" }</style>
<p><b id=older>Older</b> <span id=swatch class=icon style="background: #00f"></span></p>
<div style="cursor: pointer" onclick="log('opened')">Invoice 7 <u onclick="event.stopPropagation(); log('pinned')">Pin</u></div>
<div style="cursor: pointer"><span id=keep>Keep</span> <span id=toss style="margin-left: 90px">Toss</span></div>
<button class="icon shut"></button> <button class=icon><i class="bi bi-printer"></i></button>
<svg width=200 height=80><polygon points="0,70 35,0 70,70" fill=green onclick="log('peak')"/>
<a href="#legend"><text x=100 y=40>Legend</text></a></svg>
<canvas aria-label=Plan width=100 height=50 onclick="log(event.offsetX < 50 ? 'west' : 'east')"></canvas>
<div tabindex=0>Tile</div><div draggable=true>Token</div><input aria-label=First><input aria-label=Second>
<script>for (const el of [older, swatch, keep, toss]) el.addEventListener('click', () => log(el.id))</script>` + logged,
		"/framed": `<iframe src=/inner></iframe><iframe src=OTHER/inner></iframe>`,
		"/inner":  `<i id=like>Like</i><script>like.addEventListener('click', () => log(location.hostname))</script>` + logged,
		"/tables": `<table role=grid><thead><tr><th>Day<th>Hours<tbody><tr><td>Monday<td onclick="log('hours')"></table>
<table><tr><td>Oak<td><td>12<tr><td><a href=/elm>Elm</a><td><td>9</table>` + logged,
	}))
	v.open("/")
	v.shows(`button "" hint="✕`, `bi-printer"`, `link "Legend"`, `focusable "Tile"`, `draggable "Token"`)
	for line, want := range map[string]string{
		`clickable "Older"`: "older", `clickable "" hint="swatch icon" color=#0000ff`: "swatch", `clickable "Invoice 7"`: "opened",
		`clickable "Pin"`: "pinned", `clickable "Keep"`: "keep", `clickable "Toss"`: "toss", `polygon "" corners=3 color=#008000`: "peak",
	} {
		servetest.Contains(t, v.click(line), "Log: "+want)
	}
	plan := v.box(`canvas "Plan"`)
	servetest.Contains(t, v.do("click", args{"coordinate": []int{plan.x + plan.width/4, plan.y}}), "Log: east")
	servetest.Contains(t, v.click(`link "Legend"`), "#legend")
	v.click(`textbox "First"`)
	servetest.Contains(t, v.do("press", args{"key": "Tab"}), `textbox "Second" focused`)
	servetest.Equal(t, strings.Count(v.page, "focused"), 1)

	v.open("/framed")
	for _, like := range v.all(`(@e\d+) clickable "Like"`) {
		v.do("click", args{"ref": like[0]})
	}
	v.shows("Log: 127.0.0.1", "Log: localhost")

	v.open("/tables")
	v.shows(`gridcell "Monday" column="Day"`, `text "Oak |  | 12"`, "link \"Elm\"\n  cell \"\"\n  cell \"9\"")
	servetest.Contains(t, v.click(`gridcell "" column="Hours"`), "Log: hours")
}

func TestEveryGestureOfTheMouse(t *testing.T) {
	t.Parallel()
	v := visit(t, serveSite(t, map[string]string{
		"/": `<style>nav a { display: none } nav:hover a { display: block }</style>
<p ondblclick="log('renamed')">Title<p oncontextmenu="log('menu'); return false">Photo<p onclick="log('shift ' + event.shiftKey)">Range
<p onclick="log('skipped')" style="text-indent: -9999px; overflow: hidden; width: 20px">Skip
<p>Plain words<p><button>Edit</button> <button>Edit</button>
<p draggable=true ondragstart="event.dataTransfer.setData('text', 'parcel')">Parcel
<p ondragover="return false" ondrop="log('got ' + event.dataTransfer.getData('text'))">Van
<p style="cursor: grab; width: 60px" onpointerdown="from = event.x; window.onpointerup = e => log('moved ' + Math.round(e.x - from))">Handle
<p onmouseup="log(getSelection())">one <b>two</b> three</p><nav>Profile<a href=#left>Leave</a></nav>` + logged,
		"/panes": `<div aria-label=Folders style="float: left; width: 200px; height: 200px; overflow: auto">
<div style="height: 2000px"><button>Drafts</button></div></div>
<div aria-label=Sheet style="height: 400px; overflow: auto"><div style="width: 5000px; height: 2000px">Cells</div></div>`,
	}))
	v.open("/")
	servetest.Contains(t, v.do("click", args{"ref": v.ref(`clickable "Title" takes=double`), "action": "double"}), "Log: renamed")
	servetest.Contains(t, v.do("click", args{"text": "photo", "action": "right"}), "Log: menu")
	servetest.Contains(t, v.do("click", args{"text": "Range", "modifiers": "shift"}), "Log: shift true")
	servetest.Contains(t, v.do("click", args{"text": "Plain words"}), "but nothing on the page changed")
	servetest.Contains(t, v.do("click", args{"text": "Skip"}), "Log: skipped")
	v.Fail("browser_click", args{"text": "Edit"}, "is in 2 places, so nothing was done")
	v.Fail("browser_click", args{"text": "Absent"}, "does not show the text")
	v.Fail("browser_click", args{"coordinate": []int{5000, 5}}, "outside the screenshot")
	v.Fail("browser_click", nil, `give a "ref"`)
	v.Fail("browser_click", args{"text": "Parcel", "action": "drag"}, `drag needs "to"`)
	servetest.Contains(t, v.do("click", args{"text": "Parcel", "action": "drag", "to": v.ref(`clickable "Van"`)}), "Log: got parcel")
	handle := v.box(`draggable "Handle"`)
	v.do("click", args{"coordinate": []int{handle.x, handle.y}, "action": "drag", "to": []int{handle.x + 120, handle.y}})
	v.shows("Log: moved 120")
	servetest.Contains(t, v.do("click", args{"text": "ne two th", "action": "select"}), `The selection is "ne two th"`, "Log: ne two th")
	servetest.Lacks(t, v.page, "Leave")
	v.do("click", args{"text": "Profile", "action": "hover"})
	servetest.Contains(t, v.click(`link "Leave"`), "#left")

	v.open("/panes")
	v.do("scroll", args{"ref": v.ref(`button "Drafts"`), "direction": "bottom"})
	v.shows(`pane "Folders" down=100%`, `pane "Sheet" down=0% across=0%`)
	v.do("scroll", args{"ref": v.ref(`pane "Sheet"`), "direction": "right"})
	find(t, `pane "Sheet" down=0% across=([1-9]\d)%`, v.page)
	servetest.Contains(t, v.do("scroll", args{"ref": v.ref(`pane "Sheet"`), "direction": "up"}), "nothing moved", "already at the top")
}

func TestAnIconIsClickedWhileItsPictureForHoveringLoads(t *testing.T) {
	t.Parallel()
	const page = `<style>#more { display: inline-block; height: 20px; content: url(/icon) } #more:hover { content: url(/icon?slow) }</style>
<span id=more role=button aria-label=More onclick="log('opened')"></span>`
	v := visit(t, serveSite(t, map[string]string{"/": page + logged}, func(mux *http.ServeMux) {
		mux.HandleFunc("/icon", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("slow") {
				time.Sleep(400 * time.Millisecond)
			}
			_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 20, 20)))
		})
	}))
	v.open("/")
	servetest.Contains(t, v.click(`button "More"`), "Log: opened")
}

func TestTypingIsChecked(t *testing.T) {
	t.Parallel()
	v := visit(t, serveSite(t, map[string]string{"/": `<input aria-label=Street value="1 Mill Lane"><input aria-label=Code maxlength=3>
<input aria-label=Locked value=fixed onkeydown="return false"><input type=checkbox aria-label=Agree>
<select aria-label=Floor><option>Ground<option>Top</select>`}))
	v.open("/")
	v.Fail("browser_type", args{"text": "lost"}, "nothing took the text")
	v.do("click", args{"ref": v.ref(`textbox "Street"`), "text": "Mill", "action": "select"})
	servetest.Contains(t, v.do("type", args{"text": "Oak"}), `value="1 Oak Lane"`)
	servetest.Contains(t, v.fill(`textbox "Code"`, "12345"), `does not hold exactly what was typed, but "123"`)
	field := func(line, text string) args { return args{"ref": v.ref(line), "text": text} }
	v.do("type", args{"fields": []args{field(`textbox "Street"`, ""), field("checkbox", "true"), field("combobox", "Top")}})
	v.shows("textbox \"Street\"\n", `"Agree" checked`, `"Floor" value="Top"`)
	v.Fail("browser_type", args{"fields": []args{field(`textbox "Code"`, "7"), field(`textbox "Locked"`, "x"), field("checkbox", "false")}},
		`still holds "fixed"`, "with 1 of 3 fields done", `textbox "Code" value="7"`)
}

func TestUploadsComeOnlyFromAllowedFolders(t *testing.T) {
	t.Parallel()
	allowed := servetest.Folder(t, servetest.Files{"née 1.txt": "first", "more/b.txt": "second"})
	outside := filepath.Join(servetest.Folder(t, servetest.Files{"private.txt": "no"}), "private.txt")
	servetest.Must(t, os.Symlink(outside, filepath.Join(allowed, "link.txt")))
	site := serveSite(t, map[string]string{"/": `<input type=file aria-label=Scan><button onclick="hidden_.click()">Add</button>
<input id=hidden_ type=file multiple hidden><button>Other</button>
<script>onchange = async e => log(await Promise.all([...e.target.files].map(file => file.text())))</script>` + logged})
	v := visit(t, site, "CUA_UPLOAD_ROOTS="+allowed)
	v.open("/")
	scan, both := v.ref(`button "Scan"`), []string{"née 1.txt", "more/b.txt"}
	servetest.Contains(t, v.do("upload", args{"ref": scan, "paths": both[0]}), `files="née 1.txt"`, "Log: first")
	servetest.Contains(t, v.do("upload", args{"ref": v.ref(`button "Add"`), "paths": both}), "Log: first,second")
	v.Fail("browser_upload", args{"ref": scan, "paths": both}, "takes only one file")
	v.Fail("browser_upload", args{"ref": scan, "paths": outside}, "CUA_UPLOAD_ROOTS")
	v.Fail("browser_upload", args{"ref": scan, "paths": "link.txt"}, "CUA_UPLOAD_ROOTS")
	v.Fail("browser_upload", args{"ref": scan, "paths": "more"}, "cannot be uploaded")
	v.Fail("browser_upload", args{"ref": v.ref(`button "Other"`), "paths": both}, "asked for no file")
	servetest.Contains(t, v.click(`button "Add"`), "Call browser_upload")
}

func FuzzParseStops(f *testing.F) {
	f.Add("@e5")
	f.Add("[1, 2.5] -3,4")
	f.Add("Done, 12")
	f.Fuzz(func(t *testing.T, to string) {
		if stops, err := parseStops(to); err == nil && (len(stops) == 0 || len(stops) > maxStops) {
			t.Fatalf("%q has %d stops", to, len(stops))
		}
	})
}
