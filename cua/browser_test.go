package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// serveSite serves pages by path, and any handlers beside them. In a page, OTHER is the same server under another site's name.
func serveSite(tb testing.TB, pages map[string]string, handlers ...func(*http.ServeMux)) string {
	tb.Helper()
	mux := http.NewServeMux()
	site := httptest.NewServer(mux)
	tb.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		page, ok := pages[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
			page = "Nothing here"
		}
		fmt.Fprint(w, "<!doctype html>", strings.ReplaceAll(page, "OTHER", strings.Replace(site.URL, "127.0.0.1", "localhost", 1)))
	})
	for _, add := range handlers {
		add(mux)
	}
	return site.URL
}

const orderForm = `<title>Order</title><h1>Your order</h1>
<form method=post action=/order onsubmit="return confirm('Send it?')">
<p><label>Name <input name=name value="old" required></label>
<p><label for=size>Size</label> <select id=size name=size><option value=s>Small<option value=l>Large<option disabled>Huge</select>
<p><label><input type=checkbox name=gift onclick="this.value = event.isTrusted"> Gift wrap</label>
<p><label><input type=checkbox name=terms hidden> Terms</label>
<p><input type=password name=pin aria-label=PIN> <input type=date name=day aria-label=Day> <textarea name=note placeholder=Note></textarea>
<input type=hidden name=coupon><div style="height: 1500px"></div>
<iframe title=Coupon src="OTHER/coupon" style="margin-left: 200px; border: 9px solid; padding: 7px"></iframe>
<button type=button disabled>Later</button> <button>Send</button></form>
<script>onmessage = e => document.forms[0].coupon.value = e.data</script>`

func TestFillsInAndSubmitsAForm(t *testing.T) {
	t.Parallel()
	received := make(chan url.Values, 2)
	site := serveSite(t, map[string]string{
		"/": orderForm,
		"/coupon": `<input id=code aria-label=Code><iframe width=150 height=60 srcdoc="<button onclick='top.postMessage(parent.code.value, ` +
			`&quot;*&quot;)'>Apply</button>"></iframe>`,
	}, func(mux *http.ServeMux) {
		mux.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
			servetest.Must(t, r.ParseForm())
			received <- r.PostForm
			fmt.Fprint(w, "<!doctype html><title>Thanks</title>Order taken")
		})
	})
	c := servetest.Start(t, server(), browserEnv(t)...)
	c.OK("browser_navigate", args{"url": site, "ref": "", "full": false, "direction": "up", "key": "Tab"})
	page := c.OK("browser_wait", args{"text": "Apply", "timeout": 60})
	servetest.Contains(t, page, "URL: "+site, "Title: Order",
		`heading "Your order"`, `@e1 textbox "Name" value="old" required`, `textbox "Note" multiline`, `iframe "Coupon"`)

	typed := c.Call(t.Context(), "browser_type", args{"ref": "@e1", "text": "Zoë 李"})
	servetest.Contains(t, fieldsOf(t, typed), `"summary":"typed into @e1"`,
		`"snapshot":"URL: `, "Zoë 李", fmt.Sprintf(`"element_count":%d,`, strings.Count(page, "@e")))
	c.Fail("browser_select", args{"ref": ref(t, page, `combobox "Size"`), "values": "Medium"}, `it has ["Small","Large","Huge"]`)
	c.OK("browser_select", args{"ref": ref(t, page, `combobox "Size"`), "values": "large"})
	c.OK("browser_click", args{"ref": ref(t, page, `checkbox "Gift wrap"`)})
	c.OK("browser_click", args{"ref": ref(t, page, `checkbox "Terms"`)})
	c.OK("browser_type", args{"ref": ref(t, page, `textbox "PIN"`), "text": "s3.cr'et"})
	c.Fail("browser_type", args{"ref": ref(t, page, `textbox "Day"`), "text": "tomorrow"}, "such as 2030-12-31")
	c.OK("browser_type", args{"ref": ref(t, page, `textbox "Day"`), "text": "2031-02-03"})
	c.OK("browser_type", args{"ref": ref(t, page, `textbox "Note"`), "text": "one\ntwo 🙂"})
	c.OK("browser_type", args{"ref": ref(t, page, `textbox "Code"`), "text": "SAVE-10"})
	filled := c.OK("browser_click", args{"ref": ref(t, page, `button "Apply"`)})
	servetest.Contains(t, filled, `combobox "Size" value="Large"`, `checkbox "Gift wrap" checked`, `textbox "Code" value="SAVE-10"`)
	servetest.Lacks(t, filled, "s3.cr", "Note:")
	c.Fail("browser_click", args{"ref": ref(t, page, `button "Later"`)}, "is disabled")
	c.Fail("browser_type", args{"ref": ref(t, page, `button "Send"`), "text": "x"}, "takes no text")

	send := args{"ref": ref(t, page, `button "Send"`)}
	servetest.Contains(t, c.OK("browser_click", send), `confirm "Send it?"`, "browser_dialog")
	c.Fail("browser_click", send, "A dialog is open")
	servetest.Contains(t, c.OK("browser_dialog", args{"accept": false}), "Title: Order")
	c.OK("browser_type", args{"ref": "e1", "text": "Zoë 李."})
	servetest.Contains(t, c.OK("browser_press", args{"key": "Enter"}), "pressed Enter", "Send it?")
	servetest.Contains(t, c.OK("browser_dialog", args{"accept": true}), "Title: Thanks", "Order taken")
	servetest.Equal(t, <-received, url.Values{
		"name": {"Zoë 李."}, "size": {"l"}, "gift": {"true"}, "terms": {"on"}, "pin": {"s3.cr'et"},
		"day": {"2031-02-03"}, "note": {"one\r\ntwo 🙂"}, "coupon": {"SAVE-10"},
	})
	servetest.Equal(t, len(received), 0)
	c.Fail("browser_click", send, "not in the latest snapshot")
	servetest.Contains(t, c.OK("browser_back", nil), "Title: Order")
	c.Fail("browser_back", nil, "no page in that direction")
	servetest.Equal(t, pictureOf(t, c.Call(t.Context(), "browser_vision", nil)).Bounds().Dx(), 1280)
}

func TestReadsPagesAsTheyAreShown(t *testing.T) {
	t.Parallel()
	var long strings.Builder
	for i := range 300 {
		fmt.Fprintf(&long, "<p><a href=/%d>Länk %d</a>", i, i)
	}
	site := serveSite(t, map[string]string{"/long": long.String(), "/": `<main><p>Plain <b>bold</b> and <a href=/x>a <i>link</i></a>.
<p hidden>secret<p style="visibility: hidden">secret</p><details><summary>More</summary>secret</details>
<table><tr><th>Tea<th>Price<tr><td>Green<td>3</table><pre>if x:
    y</pre><img alt=Logo><div style="cursor: pointer" onclick="this.remove()"><b>Card</b></div>
<x-box><template shadowrootmode=open><button onclick="this.textContent = 'Done'"><slot></slot></button></template>Shadow</x-box>
<div contenteditable aria-label=Editor><p>draft</div><a href="mailto:a@site.test">Mail</a>
<div style="position: relative"><button>Under</button><div style="position: absolute; inset: 0">Cookies?</div></div></main>`})
	c := servetest.Start(t, server(), append(browserEnv(t), "MCP_MAX_OUTPUT=3000")...)
	_, outline, _ := strings.Cut(c.OK("browser_navigate", args{"url": site}), "Title: \n")
	servetest.Equal(t, outline, `text "Plain bold and"
@e1 link "a link"
text "."
@e2 button "More" collapsed
text "Tea | Price"
text "Green | 3"
text "if x:"
text "    y"
image "Logo"
@e3 clickable "Card"
@e4 button "Shadow"
@e5 textbox "Editor" value="draft"
@e6 link "Mail"
@e7 button "Under"
text "Cookies?"`)
	servetest.Contains(t, c.OK("browser_snapshot", args{"full": true}), "main\n  paragraph\n", `link "a link" url="/x"`)
	servetest.Contains(t, c.OK("browser_read", nil), "Plain bold and a link.\nMore\nTea | Price\n")
	servetest.Lacks(t, c.OK("browser_click", args{"ref": "@e3"}), "@e3 ")
	servetest.Contains(t, c.OK("browser_click", args{"ref": "@e4"}), `@e4 button "Done"`)
	servetest.Contains(t, c.OK("browser_type", args{"ref": "@e5", "text": "final"}), `value="final"`)
	servetest.Lacks(t, c.OK("browser_type", args{"ref": "@e5", "text": ""}), `value=`)
	c.Fail("browser_click", args{"ref": "@e6"}, "only http and https")
	c.Fail("browser_click", args{"ref": "@e7"}, `covered by <div> "Cookies?"`)
	servetest.Contains(t, c.OK("browser_navigate", args{"url": site + "/absent"}), "HTTP 404", "Nothing here")

	var links []string
	for page := c.OK("browser_navigate", args{"url": site + "/long"}); ; {
		links = append(links, regexp.MustCompile(`(?m)^@e\d+ link "Länk \d+"$`).FindAllString(page, -1)...)
		if !strings.Contains(page, "… [snapshot truncated") {
			break
		}
		page = c.OK("browser_snapshot", args{"offset": find(t, `offset=(\d+)`, page)})
	}
	servetest.Equal(t, len(links), 300)
	servetest.Contains(t, c.OK("browser_scroll", args{"direction": "up"}), "already at the top")
	servetest.Contains(t, c.OK("browser_scroll", args{"direction": "down"}), "of the way down")
	servetest.Contains(t, c.OK("browser_click", args{"ref": "@e300"}), "URL: "+site+"/299")
}

func TestTabsDialogsAndDownloads(t *testing.T) {
	t.Parallel()
	downloads := servetest.Folder(t, servetest.Files{"report.csv": "mine"})
	site := serveSite(t, map[string]string{
		"/": `<title>Home</title><a href=/help target=_blank>Help</a> <button onclick="window.open('/greet')">Popup</button>
			<a href=/file>Report</a>
<button onclick="this.textContent = prompt('Who?')">Ask</button>
			<button onclick="setTimeout(() => document.body.append('Ready now'), 400)">Start</button>
<button onclick="onbeforeunload = e => e.preventDefault()">Edit</button>`,
		"/help":  `<title>Help</title><button onclick="window.close()">Close</button>`,
		"/greet": `<script>alert("Hello")</script>Greeted`,
	}, func(mux *http.ServeMux) {
		mux.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
			fmt.Fprint(w, "a,b")
		})
	})
	c := servetest.Start(t, server(), append(browserEnv(t), "CUA_DOWNLOAD_DIR="+downloads)...)
	home := c.OK("browser_navigate", args{"url": site})
	click := func(line string) string { return c.OK("browser_click", args{"ref": ref(t, home, line)}) }
	servetest.Contains(t, click(`link "Help"`), "Tab 2 opened", "Title: Help")
	servetest.Contains(t, c.OK("browser_tabs", nil), `1: "Home"`, "/help (current)")
	servetest.Contains(t, c.OK("browser_click", args{"ref": "@e1"}), "Tab 2 closed", "Title: Home")
	servetest.Contains(t, click(`button "Popup"`), `alert "Hello"`)
	servetest.Contains(t, c.OK("browser_dialog", args{"accept": true}), "Greeted")
	servetest.Contains(t, c.OK("browser_tabs", args{"action": "select", "tab": 1}), "Title: Home")
	c.OK("browser_tabs", args{"action": "close", "tab": 3})
	c.Fail("browser_tabs", args{"action": "select", "tab": 3}, "no tab 3")

	servetest.Contains(t, click(`link "Report"`)+c.OK("browser_wait", nil), "Downloaded "+filepath.Join(downloads, "report (1).csv"))
	servetest.Contains(t, c.OK("browser_navigate", args{"url": site + "/file"})+c.OK("browser_wait", nil), "report (2).csv")
	servetest.Equal(t, servetest.Read(t, downloads, "report.csv")+servetest.Read(t, downloads, "report (1).csv"), "minea,b")

	click(`button "Ask"`)
	servetest.Contains(t, c.OK("browser_dialog", args{"accept": true, "text": "Åsa"}), `button "Åsa"`)
	c.Fail("browser_dialog", args{"accept": true}, "no dialog is open")
	click(`button "Start"`)
	servetest.Contains(t, c.OK("browser_wait", args{"text": "ready  NOW"}), "Ready now")
	c.Fail("browser_wait", args{"text": "Ready", "gone": true, "timeout": 0.1}, "has not gone")
	click(`button "Edit"`)
	servetest.Contains(t, c.OK("browser_navigate", args{"url": site + "/help"}), "Leave the page?")
	servetest.Contains(t, c.OK("browser_dialog", args{"accept": true}), "Title: Help")
	servetest.Contains(t, c.OK("browser_tabs", args{"action": "new", "url": site}), "Title: Home")
}

func TestLoginsOutliveTheServer(t *testing.T) {
	t.Parallel()
	site := serveSite(t, map[string]string{
		"/in": `<script>document.cookie = "user=ada; max-age=999"</script>`,
		"/":   `<script>document.write("Cookie: " + document.cookie)</script>`,
	})
	env := append(browserEnv(t), "XDG_CACHE_HOME="+t.TempDir())
	first, second := servetest.Start(t, server(), env...), servetest.Start(t, server(), env...)
	first.OK("browser_navigate", args{"url": site + "/in"})
	servetest.Contains(t, second.OK("browser_navigate", args{"url": site}), "a temporary one", `"Cookie:"`)
	second.Stop()
	first.Stop()
	servetest.Contains(t, servetest.Start(t, server(), env...).OK("browser_navigate", args{"url": site}), "user=ada")
}
