package embed

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// service returns a client of an endpoint that answers with the status that judge gives, or not at all for 0.
func service(t *testing.T, timeout time.Duration, judge func(texts []string) int) *Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		servetest.Must(t, json.NewDecoder(r.Body).Decode(&request))
		status := judge(request.Input)
		if status == 0 {
			<-r.Context().Done()
			return
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]any{"data": slices.Repeat([]datum{{Embedding: Vector{1}}}, len(request.Input))})
	}))
	t.Cleanup(server.Close)
	return New(Settings{URL: settings.URL(server.URL), Model: "m", Timeout: timeout}, "X_")
}

func storeOf(t *testing.T, folder string, model Model, texts []string) (*Store[int], []Item[int]) {
	store := NewStore(folder, model, func(_ context.Context, items []Item[int]) (ids []int64, found []string, _ error) {
		for _, item := range items {
			ids = append(ids, item.ID)
			found = append(found, texts[item.Key])
		}
		return ids, found, nil
	})
	t.Cleanup(store.Close)
	items := make([]Item[int], len(texts))
	for i := range items {
		items[i] = Item[int]{i, int64(i)}
	}
	return store, items
}

func TestASlowServiceGetsSmallerBatches(t *testing.T) {
	slow := service(t, time.Second, func(texts []string) int {
		if len(texts) > 10 {
			return 0
		}
		return http.StatusOK
	})
	store, items := storeOf(t, t.TempDir(), slow, slices.Repeat([]string{"text"}, 80))
	<-store.Fill(items)
	servetest.Equal(t, len(store.Missing(items)), 0)
}

func TestARefusedTextIsShortenedOrPassedOver(t *testing.T) {
	var broken atomic.Bool
	strict := service(t, time.Minute, func(texts []string) int {
		if broken.Load() || slices.ContainsFunc(texts, func(text string) bool { return len(text) > 300 || text == "poison" }) {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	store, items := storeOf(t, t.TempDir(), strict, []string{"short", strings.Repeat("long ", 900), "poison", "last"})
	broken.Store(true)
	<-store.Fill(items)
	broken.Store(false)
	<-store.Fill(items)
	servetest.Equal(t, store.Missing(items), items[2:3])
	servetest.Contains(t, store.Failure().Error(), "500")
}

func TestASearchDoesNotWaitForABacklogWhichTheNextProcessResumes(t *testing.T) {
	folder, texts := t.TempDir(), slices.Repeat([]string{"text"}, 3*LargestBatch)
	var batches, sent atomic.Int64
	stuck := service(t, time.Hour, func(texts []string) int {
		if len(texts) > 1 && batches.Add(1) > 1 {
			return 0
		}
		return http.StatusOK
	})
	store, items := storeOf(t, folder, stuck, texts)
	servetest.Eventually(t, "the first batch is searched", func() bool {
		near, err := store.Nearest(t.Context(), "query", items, len(items))
		servetest.Must(t, err)
		return near.Lacking == 2*LargestBatch && len(near.Matches) == LargestBatch
	})
	store.Close()

	store, items = storeOf(t, folder, service(t, time.Hour, func(texts []string) int {
		sent.Add(int64(len(texts)))
		return http.StatusOK
	}), texts)
	<-store.Fill(items)
	servetest.Equal(t, sent.Load(), 2*LargestBatch)
	servetest.Equal(t, len(store.Missing(items)), 0)
}
