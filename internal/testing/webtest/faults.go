package webtest

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// HangUp drops the connection without an answer.
func HangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Stall starts a reply and never ends it.
func Stall(w http.ResponseWriter, r *http.Request) {
	_, _ = w.Write([]byte("{"))
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

// Flood sends JSON until the client stops reading.
func Flood(w http.ResponseWriter, _ *http.Request) {
	chunk := bytes.Repeat([]byte("x"), 64<<10)
	for _, err := w.Write([]byte(`{"a":"`)); err == nil; {
		_, err = w.Write(chunk)
	}
}

// Echo refuses with the given status and repeats the request's credentials, as a
// careless proxy does.
func Echo(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		JSON(w, status, Object{"message": "cannot serve " + r.URL.String() + " for " + r.Header.Get("Authorization")})
	}
}

// Faults describes a server to CheckFaults.
type Faults struct {
	// Env returns the settings that point the server at url.
	Env            func(url string) []string
	TimeoutSetting string
	// Key is the credential in Env, and KeySetting the name that its refusal must
	// give. Both are empty for a service that takes none.
	Key, KeySetting string
	// Calls holds good arguments for each tool to try.
	Calls map[string]servetest.Args
}

// CheckFaults makes each call against a service that is down, slow, flooding,
// not itself, rate limited or refusing the key. Each must be an error in words
// of its own, and none may show the key.
func CheckFaults[Config any](t *testing.T, s serve.Server[Config], f Faults) {
	type fault struct {
		name    string
		handler http.HandlerFunc
		env     []string
		wants   []string
	}
	faults := []fault{
		{"unreachable", HangUp, nil, []string{"is unreachable", "127.0.0.1"}},
		{"outage", Echo(http.StatusBadGateway), nil, []string{"is unavailable", "502"}},
		{"slow", Stall, []string{f.TimeoutSetting + "=200ms"}, []string{"timed out"}},
		{"huge", Flood, nil, []string{"too large"}},
		{"not the service", Reply(http.StatusOK, "<html><h1>Hotel Wi-Fi</h1></html>"), nil, []string{"unexpected reply"}},
		{
			"rate limit", Reply(http.StatusTooManyRequests, "{}", "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"),
			nil, []string{"rate limit", "2100-01-01T00:00:00Z"},
		},
	}
	if f.Key != "" {
		faults = append(faults, fault{"refused key", Echo(http.StatusUnauthorized), nil, []string{"refused the credentials", f.KeySetting}})
	}
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			fake := Serve(t, nil)
			fake.Override("", fault.handler)
			client := servetest.Start(t, s, slices.Concat(f.Env(fake.URL), fault.env, []string{"MCP_LOG_LEVEL=debug"})...)
			var calls sync.WaitGroup
			for name, args := range f.Calls {
				calls.Go(func() {
					reply := client.Call(t.Context(), name, args)
					if !reply.IsError || slices.ContainsFunc(fault.wants, func(want string) bool { return !strings.Contains(reply.Text, want) }) {
						t.Errorf("%s: want an error with %q, got %.500s", name, fault.wants, reply.Text)
					}
					if f.Key != "" && strings.Contains(reply.Text+client.Stderr(), f.Key) {
						t.Errorf("%s shows the key", name)
					}
				})
			}
			calls.Wait()
		})
	}
}
