package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A fakeModel knows two subjects, and refuses a text with "poison" in it.
type fakeModel struct {
	down  atomic.Bool
	texts atomic.Int64
}

func (m *fakeModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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

func testSearchByMeaning(t *testing.T, store string) {
	var m fakeModel
	service := httptest.NewServer(&m)
	defer service.Close()
	env := []string{"MEMORY_EMBEDDINGS_URL=" + service.URL, "MEMORY_EMBEDDINGS_MODEL=tiny", "MEMORY_EMBEDDINGS_API_KEY=open-sesame"}
	env = append(env, machine(t, store)...) // one machine, so that the vectors are shared
	c := servetest.Start(t, server(), env...)
	add(c, "tax", "forms are due")
	add(servetest.Start(t, server(), append(env, "MEMORY_NAMESPACE=other")...), "theirs", "a puppy")

	m.down.Store(true)
	pet := servetest.Get[savedResult](c, "add_memory", args{"name": "pet", "content": "our puppy"})
	servetest.Contains(t, pet.Note, "Saved", "embedding")
	add(c, "walk", "walk the dog")
	add(c, "bad", "poison")
	servetest.Contains(t, c.OK("search_memory", args{"query": "dog"}), `"count":1`, "words only")

	m.down.Store(false)
	servetest.Equal(t, found(c, "dog"), "walk pet")
	servetest.Contains(t, c.OK("search_memory", args{"query": "dog"}), "no embedding yet, searched by words only: 1")
	before := m.texts.Load()
	servetest.Equal(t, found(servetest.Start(t, server(), env...), "dog"), "walk pet")
	servetest.Equal(t, m.texts.Load()-before, 2) // the query, and the probe after the refusal
	c.OK("add_memory", args{"name": "cat", "content": "a kitten now", "supersedes": pet.ID})
	servetest.Equal(t, found(c, "dog"), "walk cat")
	wrongModel := on(t, store, env[0], "MEMORY_EMBEDDINGS_MODEL=huge")
	servetest.Contains(t, wrongModel.OK("search_memory", args{"query": "dog"}), "walk", "MEMORY_EMBEDDINGS_MODEL")
}

func TestTheBuiltInModel(t *testing.T) {
	folder := newFolder(t)
	plain := start(t, folder)
	add(plain, "Login", "Login with JWT")
	add(plain, "Drinks", "Prefers coffee over tea")
	add(plain, "Meeting", "来週は東京で会議があります")
	servetest.Equal(t, found(plain, "authentication"), "")

	c := start(t, folder, servetest.WithModel(t)...)
	servetest.Eventually(t, "the older notes are embedded", func() bool { return found(c, "authentication") == "Login" })
	pet := add(c, "Rex", "Our puppy needs a walk")
	servetest.Equal(t, found(c, "dog"), "Rex")
	servetest.Equal(t, found(c, "東京"), "Meeting")
	servetest.Equal(t, found(c, "quarterly tax forms"), "")
	add(c, "Standup", "The standup is at nine")
	add(c, "Standup", "The standup is at eleven")
	add(c, "Standup", "The standup is at ten")
	for i, h := range servetest.Get[searchResult](c, "search_memory", args{"query": "when is the standup?", "limit": 3}).Results {
		servetest.Contains(t, h.Content, []string{"ten", "eleven", "nine"}[i])
	}
	c.OK("remove_memory", args{"id": pet})
	servetest.Equal(t, found(c, "dog"), "")

	servetest.Equal(t, found(start(t, folder, "MCP_MODEL_DIR="+servetest.Models(t), "MCP_MODEL=off"), "authentication"), "")
	multilingual := start(t, folder, "MCP_MODEL_DIR="+servetest.Models(t))
	servetest.Eventually(
		t,
		"a German word finds an English note",
		func() bool { return strings.HasPrefix(found(multilingual, "Kaffee"), "Drinks") },
	)
}

func TestRerankedPagesHaveEachNoteOnce(t *testing.T) {
	const notes = 30 // more than the reranker reads
	c := start(t, newFolder(t), servetest.WithModel(t)...)
	for i := range notes {
		add(c, fmt.Sprint(i), "apple"+strings.Repeat(" pie", i%4))
	}
	seen := map[string]bool{}
	for offset := 0; offset < notes; offset += 13 {
		for _, h := range servetest.Get[searchResult](c, "search_memory", args{"query": "apple", "offset": offset, "limit": 13}).Results {
			seen[h.Name] = true
		}
	}
	servetest.Equal(t, len(seen), notes)
}
