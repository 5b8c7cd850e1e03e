package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoakTheBrowser(t *testing.T) {
	site := serveSite(t, map[string]string{
		"/": `<title>Soak</title><input aria-label=a><select><option>a<option>b</select><button onclick="alert(1)">b</button><a href=/gone>c</a>`,
	})
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"ref": {"@e1", "@e2", "@e3", "@e4"}, "values": {"b"}},
		Only: servetest.Values{
			"url": {site, site, site + "/gone", "", "file:///"}, "timeout": {1, -1}, "key": {"Tab", "Enter", "a", "", "no such key"},
			"text": {"a", "", "Grüße 日本語", "line\nline"},
		},
	}, append(browserEnv(t), "CUA_ENABLE_COMPUTER=false")...)
}

func TestSoakTheDesktop(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"coordinate": {[]int{10, 10}}, "from_coordinate": {[]int{10, 10}}, "to_coordinate": {[]int{50, 50}}},
		// No right or middle button, and no other keys: the window manager's menu would start programs.
		Only: servetest.Values{
			"action": {
				"capture", "click", "double_click", "drag", "scroll", "type", "key",
				"set_value", "wait", "list_apps", "open_app", "close_app", "focus_app", "fly",
			},
			"button": {nil, "left"}, "modifiers": {nil}, "app": {nil, "screen", "no such app"}, "seconds": {0.01, -1},
			"keys": {"a", "", "no such key"}, "text": {"a", "", "é"},
		},
	}, append(startDesktop(t, "400x300x24"), "CUA_ENABLE_BROWSER=false")...)
}
