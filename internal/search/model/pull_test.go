package model

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestOnlyWhatHasTheChecksumIsKept(t *testing.T) {
	const right = "the weights"
	var served atomic.Value
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, served.Load().(string))
	}))
	defer files.Close()
	mux := http.NewServeMux()
	mux.Handle("GET /owner/tiny/resolve/abc/weights", http.RedirectHandler(files.URL, http.StatusFound))
	hub := httptest.NewServer(mux)
	defer hub.Close()

	r := release{repository: "owner/tiny", revision: "abc"}
	r.files = []file{{"weights", int64(len(right)), fmt.Sprintf("%x", sha256.Sum256([]byte(right)))}}
	models := t.TempDir()
	for _, wrong := range []string{"the weighty", right[:4], right + "!"} {
		served.Store(wrong)
		servetest.Contains(t, r.pull(t.Context(), hub.URL, models, io.Discard).Error(), "wrong checksum")
		servetest.Equal(t, Settings{Folder: settings.Path(models)}.find(r, nil), nil)
	}
	servetest.Contains(t, r.pull(t.Context(), hub.URL+"/elsewhere", models, io.Discard).Error(), "404", "HF_ENDPOINT")

	served.Store(right)
	var progress strings.Builder
	servetest.Must(t, r.pull(t.Context(), hub.URL, models, &progress))
	servetest.Contains(t, progress.String(), "100%", "tiny/weights")
	servetest.Equal(t, servetest.Read(t, models, "tiny", "weights"), right)

	served.Store("it is not asked for again")
	servetest.Must(t, r.pull(t.Context(), hub.URL, models, io.Discard))
}
