package embed

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func answering(t *testing.T, reply string) settings.URL {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		servetest.Contains(t, string(body), `"input":["a","b"]`, `"model":"m"`)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return settings.URL(server.URL)
}

func TestVectorsComeInOrderAtUnitLength(t *testing.T) {
	url := answering(t, `{"data": [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3, 4]}]}`)
	for _, path := range []settings.URL{"", "/v1", "/v1/embeddings"} {
		got, err := New(Settings{URL: url + path, Model: "m"}, "X_").Embed(t.Context(), "a", "b")
		servetest.Must(t, err)
		servetest.Equal(t, got, []Vector{{0.6, 0.8}, {0, 1}})
	}
}

func TestUselessRepliesAreErrors(t *testing.T) {
	for reply, want := range map[string]string{
		`{"data": [{"embedding": [1]}]}`:                        "1 vectors for 2",
		`{"data": [{"embedding": [1]}, {"embedding": [0]}]}`:    "empty vector",
		`{"data": [{"embedding": [1]}, {"embedding": [1, 2]}]}`: "different lengths",
	} {
		_, err := New(Settings{URL: answering(t, reply), Model: "m"}, "X_").Embed(t.Context(), "a", "b")
		servetest.Contains(t, err.Error(), want)
	}
}
