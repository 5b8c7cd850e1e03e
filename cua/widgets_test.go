package main

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// widgetSite serves testdata/pages, and the real editors and grid that those load.
func widgetSite(t *testing.T) string {
	t.Helper()
	modules := filepath.Dir(servetest.NodeModule(t, "widgets", "codemirror"))
	return serveSite(t, nil, func(mux *http.ServeMux) {
		mux.Handle("/npm/", http.StripPrefix("/npm/", http.FileServer(http.Dir(modules))))
		mux.Handle("/pages/", http.FileServer(http.Dir("testdata")))
	})
}

func TestReplacesTheTextOfRealEditors(t *testing.T) {
	t.Parallel()
	// The developer's tools only ask each editor what it holds.
	v := visit(t, widgetSite(t), "CUA_DEVELOPER_TOOLS=true", "CUA_BROWSER_TIMEOUT=90s")
	// Typed key by key, this would be indented again and have its brackets closed twice. It is also longer than what an editor draws.
	long := strings.Repeat("if (größe[0]) {\n    say(\"hi\")\n}\n", 60) + "done"
	for _, page := range []string{"codemirror5.html", "codemirror6.html", "monaco.html", "monaco.html?textarea", "quill.html"} {
		t.Log(page)
		v.open("/pages/" + page)
		v.do("wait", args{"text": "old second", "timeout": 60})
		editor := v.ref(`textbox "[^"]*" value="old first(?:\\n)+old second"`)
		for _, text := range []string{long, "", "x = ("} {
			v.do("type", args{"ref": editor, "text": text})
			servetest.Equal(t, servetest.Decode[[]string](t, v.do("evaluate", args{"script": "[content()]"})), []string{text})
		}
		v.do("type", args{"text": "1"})
		v.shows(`value="x = (1`)
	}
}

func TestEditsSortsAndScrollsARealGrid(t *testing.T) {
	t.Parallel()
	v := visit(t, widgetSite(t))
	v.open("/pages/grid.html")
	v.do("wait", args{"text": "Item 1", "timeout": 60})
	empty := v.ref(`gridcell "" column="Quantity"`)
	v.Fail("browser_type", args{"ref": empty, "text": "77"}, "double-click it first")
	v.do("click", args{"ref": empty, "action": "double"})
	v.do("type", args{"ref": empty, "text": "77"})
	servetest.Contains(t, v.do("press", args{"key": "Enter"}), empty+` gridcell "77" column="Quantity"`)
	servetest.Contains(t, v.do("click", args{"text": "Price"}), `sorted="ascending"`, `gridcell "Item 499"`)
	v.do("scroll", args{"ref": v.ref(`gridcell "Item 499"`), "direction": "bottom"})
	v.shows(`gridcell "Item 1" column="Item"`, `gridcell "77" column="Quantity"`)
}
