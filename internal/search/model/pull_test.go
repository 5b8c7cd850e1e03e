package model

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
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
	site := httptest.NewServer(mux)
	defer site.Close()

	r := release{repository: "owner/tiny", revision: "abc"}
	r.files = []file{{"weights", int64(len(right)), fmt.Sprintf("%x", sha256.Sum256([]byte(right)))}}
	models := t.TempDir()
	for _, wrong := range []string{"the weighty", right[:4], right + "!"} {
		served.Store(wrong)
		servetest.Contains(t, r.pull(t.Context(), hub{url: site.URL}, models, io.Discard).Error(), "wrong checksum")
		servetest.Equal(t, Settings{Folder: settings.Path(models)}.find(r, nil), nil)
	}
	servetest.Contains(t, r.pull(t.Context(), hub{url: site.URL + "/elsewhere"}, models, io.Discard).Error(), "404", "HF_ENDPOINT")

	served.Store(right)
	var progress strings.Builder
	servetest.Must(t, r.pull(t.Context(), hub{url: site.URL}, models, &progress))
	servetest.Contains(t, progress.String(), "100%", "tiny/weights")
	servetest.Equal(t, servetest.Read(t, models, "tiny", "weights"), right)

	served.Store("it is not asked for again")
	servetest.Must(t, r.pull(t.Context(), hub{url: site.URL}, models, io.Discard))
}

const weights = "0123456789"

func tinyRelease() release {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(weights)))
	return release{repository: "owner/tiny", revision: "abc", files: []file{{"weights", int64(len(weights)), sum}}}
}

func serveWeights(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
}

// inTurn answers each request with the next handler, and with the last from then on.
func inTurn(t *testing.T, handlers ...http.HandlerFunc) *webtest.Fake {
	return webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next := handlers[0]
		if len(handlers) > 1 {
			handlers = handlers[1:]
		}
		next(w, r)
	}))
}

func breakAfterFour(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Length", "10")
	_, _ = io.WriteString(w, weights[:4])
	_ = http.NewResponseController(w).Flush()
	webtest.HangUp(w, r)
}

func ranges(f *webtest.Fake) (asked []string) {
	for _, r := range f.Requests("") {
		asked = append(asked, r.Header.Get("Range"))
	}
	return asked
}

func TestAPullWaitsResumesAndKeepsItsTokenOnTheHub(t *testing.T) {
	files := inTurn(t, breakAfterFour, serveWeights)
	site := inTurn(t, webtest.Reply(http.StatusTooManyRequests, "", "Retry-After", "0"),
		webtest.Reply(http.StatusFound, "", "Location", files.URL))
	models := t.TempDir()
	var progress strings.Builder
	servetest.Must(t, tinyRelease().pull(t.Context(), hub{site.URL, "hf_made_up"}, models, &progress))
	servetest.Equal(t, servetest.Read(t, models, "tiny", "weights"), weights)
	servetest.Contains(t, progress.String(), "429", "100%")
	servetest.Equal(t, ranges(files), []string{"", "bytes=4-"})
	servetest.Equal(t, site.Requests("")[2].Header.Get("Authorization"), "Bearer hf_made_up")
	servetest.Equal(t, files.Requests("")[1].Header.Get("Authorization"), "")
}

func TestAPullGoesOnFromAnEarlierOne(t *testing.T) {
	ignoresRange := webtest.Reply(http.StatusOK, weights)
	for _, tc := range []struct {
		part    string
		handler http.HandlerFunc
		want    []string
	}{
		{"0123", serveWeights, []string{"bytes=4-"}},
		{"0123", ignoresRange, []string{"bytes=4-"}},
		{"abcd", serveWeights, []string{"bytes=4-", ""}},
		{weights + "!", serveWeights, []string{""}},
		{weights, serveWeights, nil},
	} {
		site, models := inTurn(t, tc.handler), t.TempDir()
		servetest.Must(t, os.Mkdir(filepath.Join(models, "tiny"), 0o700))
		servetest.Must(t, os.WriteFile(filepath.Join(models, "tiny", "weights.part"), []byte(tc.part), 0o600))
		servetest.Must(t, tinyRelease().pull(t.Context(), hub{url: site.URL}, models, io.Discard))
		servetest.Equal(t, []any{servetest.Read(t, models, "tiny", "weights"), ranges(site)}, []any{weights, tc.want})
	}
}

func TestAPullGivesUpAndKeepsWhatItHas(t *testing.T) {
	for want, refusal := range map[string]http.HandlerFunc{
		"429":      webtest.Reply(http.StatusTooManyRequests, "", "Retry-After", "0"),
		"1h0m0s":   webtest.Reply(http.StatusTooManyRequests, "", "RateLimit", `"resolvers";r=0;t=3600`),
		"HF_TOKEN": webtest.Reply(http.StatusUnauthorized, ""),
	} {
		site, models := inTurn(t, breakAfterFour, refusal), t.TempDir()
		servetest.Contains(t, tinyRelease().pull(t.Context(), hub{url: site.URL}, models, io.Discard).Error(), want)
		servetest.Equal(t, servetest.Read(t, models, "tiny", "weights.part"), weights[:4])
	}
}
