package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSearchByMeaning(t *testing.T) {
	var down atomic.Bool
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" || down.Load() ||
			strings.Contains(strings.Join(request.Input, " "), "poison") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var data []args
		for i, text := range request.Input {
			vector := map[bool][]int{true: {1, 0}, false: {0, 1}}[strings.Contains(text, "money") || strings.Contains(text, "invoice")]
			data = append(data, args{"index": i, "embedding": vector})
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(args{"data": data})
	}))
	defer service.Close()
	c := start(t, "CODEMOGGER_EMBEDDINGS_URL="+service.URL, "CODEMOGGER_EMBEDDINGS_MODEL=tiny")
	const code = "def invoice(): pass\ndef paint(): pass\n"
	root := servetest.Folder(t, servetest.Files{"a.py": code})
	directory := args{"directory": root}

	down.Store(true)
	servetest.Contains(t, c.OK("codemogger_index", directory), "Embedded: 0", "2 chunks are being embedded")
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "paint"}), "[function] paint", "words only")
	for !strings.Contains(c.OK("codemogger_index", directory), "Errors: the last attempt to embed failed") {
		time.Sleep(10 * time.Millisecond)
	}

	down.Store(false)
	embedded(c, root)
	servetest.Contains(t, c.OK("codemogger_index", directory), "Embedded: 2")
	servetest.Equal(t, hits(c, root, args{"query": "money"}), []string{"a.py:invoice"})
	servetest.Equal(t, hits(c, root, args{"query": "money", "mode": "keyword"}), nil)
	servetest.Equal(t, hits(c, root, args{"query": "money", "language": "go"}), nil)

	write(t, root, "a.py", "def sand(): pass\n"+code)
	servetest.Contains(t, c.OK("codemogger_index", directory), "Embedded: 2", "1 chunks are being embedded")
	embedded(c, root)
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "money"}), "a.py:2-2  [function] invoice")

	write(t, root, "b.py", "def poison(): pass\n")
	servetest.Contains(t, c.OK("codemogger_search", args{"query": "money"}), "No results", "words only, since 1 chunks")
}

func TestTheBuiltInModel(t *testing.T) {
	files := servetest.Files{"a.py": "def verify_password(user):\n    pass\n", "b.py": "def draw_circle(radius):\n    pass\n"}
	c, root := indexed(t, files)
	servetest.Equal(t, first(c, root, "login authentication"), "nothing")
	c, root = indexed(t, files, servetest.WithModel(t)...)
	embedded(c, root)
	servetest.Equal(t, hits(c, root, args{"query": "login authentication"}), []string{"a.py:verify_password"})
}
