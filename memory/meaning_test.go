package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A model knows two subjects, and refuses a text with "poison" in it.
type model struct {
	down  atomic.Bool
	texts atomic.Int64
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string
		Input []string
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	switch {
	case m.down.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.URL.Path != "/v1/embeddings" || request.Model != "tiny":
		w.WriteHeader(http.StatusNotFound)
	case err != nil || r.Header.Get("Authorization") != "Bearer open-sesame" || strings.Contains(strings.Join(request.Input, ""), "poison"):
		w.WriteHeader(http.StatusBadRequest)
	default:
		var data []args
		for i, text := range request.Input {
			vector := []int{0, 1}
			if strings.Contains(text, "dog") || strings.Contains(text, "puppy") {
				vector = []int{1, 0}
			}
			data = append(data, args{"index": i, "embedding": vector})
		}
		m.texts.Add(int64(len(data)))
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(args{"data": data})
	}
}

func TestSearchByMeaning(t *testing.T) {
	var m model
	service := httptest.NewServer(&m)
	defer service.Close()
	folder := newFolder(t)
	env := []string{"MEMORY_EMBEDDINGS_URL=" + service.URL, "MEMORY_EMBEDDINGS_MODEL=tiny", "MEMORY_EMBEDDINGS_API_KEY=open-sesame"}
	c := start(t, folder, env...)
	add(c, "tax", "forms are due")
	add(start(t, folder, append(env, "MEMORY_NAMESPACE=other")...), "theirs", "a puppy")

	m.down.Store(true)
	servetest.Contains(t, c.OK("add_memory", args{"name": "pet", "content": "our puppy"}), "Saved", "embedding")
	add(c, "walk", "walk the dog")
	add(c, "bad", "poison")
	servetest.Contains(t, c.OK("search_memory", args{"query": "dog"}), `"count":1`, "words only")

	m.down.Store(false)
	servetest.Equal(t, found(c, "dog"), "walk pet")
	servetest.Contains(t, c.OK("search_memory", args{"query": "dog"}), "no embedding yet, searched by words only: 1")
	before := m.texts.Load()
	servetest.Equal(t, found(start(t, folder, env...), "dog"), "walk pet")
	servetest.Equal(t, m.texts.Load()-before, 1)
	wrongModel := start(t, folder, env[0], "MEMORY_EMBEDDINGS_MODEL=huge")
	servetest.Contains(t, wrongModel.OK("search_memory", args{"query": "dog"}), "walk", "MEMORY_EMBEDDINGS_MODEL")
}
