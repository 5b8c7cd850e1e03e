// Package webtest is what the fakes of outside services share: a loopback server
// that records requests and can be made to misbehave, and the failures that every
// client must explain.
package webtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// An Object is a JSON object in a fake's reply.
type Object = map[string]any

// A Request is one that a Fake received.
type Request struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         string
}

// A Fake is a service on loopback. Its handler runs for one request at a time,
// so the handler's state needs no lock.
type Fake struct {
	URL string

	mu        sync.Mutex
	handler   http.Handler
	requests  []Request
	overrides []override
}

type override struct {
	part    string
	handler http.HandlerFunc
}

// Serve runs handler until the test ends.
func Serve(tb testing.TB, handler http.Handler) *Fake {
	f := &Fake{handler: handler}
	server := httptest.NewServer(http.HandlerFunc(f.serve))
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	f.URL = server.URL
	return f
}

func (f *Fake) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the handler refuses a body that was cut short
	r.Body = io.NopCloser(bytes.NewReader(body))
	request := Request{r.Method, r.URL.Path, r.URL.Query(), r.Header, string(body)}
	if handler := f.record(request); handler != nil {
		handler(w, r) // unlocked, since it may never answer
		return
	}
	f.Do(func() { f.handler.ServeHTTP(w, r) })
}

func (f *Fake) record(r Request) (handler http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, r)
	for _, o := range f.overrides {
		if r.matches(o.part) {
			handler = o.handler
		}
	}
	return handler
}

func (r Request) matches(part string) bool { return strings.Contains(r.Method+" "+r.Path, part) }

// Do runs change between requests, to read or alter the handler's state.
func (f *Fake) Do(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// Override has handler answer the requests whose "METHOD /path" holds part. The
// latest override wins; a nil handler restores the fake's own.
func (f *Fake) Override(part string, handler http.HandlerFunc) {
	f.Do(func() { f.overrides = append(f.overrides, override{part, handler}) })
}

// Requests returns the requests so far whose "METHOD /path" holds part.
func (f *Fake) Requests(part string) (found []Request) {
	f.Do(func() {
		for _, r := range f.requests {
			if r.matches(part) {
				found = append(found, r)
			}
		}
	})
	return found
}

// JSON writes a reply.
func JSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // the client may have gone
}

// Reply returns a handler with one answer. header holds names and values in turn.
func Reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Live skips the test unless the variable optIn is true, and returns the
// environment's settings whose names start with prefix.
func Live(t *testing.T, optIn, prefix string) (env []string) {
	t.Helper()
	if on, _ := settings.ParseBool(os.Getenv(optIn)); !on {
		t.Skipf("set %s=true to call the live service", optIn)
	}
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, prefix) {
			env = append(env, entry)
		}
	}
	return env
}
