package servetest

import (
	"context"
	"net/http"
	"regexp"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
)

// A Listener is a server that speaks HTTP on loopback, inside the test's process.
type Listener struct {
	URL string // without a path
	// Stop does what SIGTERM does, and waits.
	Stop func()

	stderr lockedBuffer
}

// Listen runs a server with the given NAME=value settings until the test ends.
func Listen[Config any](tb testing.TB, s serve.Server[Config], env ...string) *Listener {
	tb.Helper()
	l := &Listener{}
	ctx, cancel := context.WithCancel(context.Background())
	p := serve.Process{Environ: Environ(tb, append([]string{"MCP_HTTP_ADDR=0"}, env...)...), Stderr: &l.stderr}
	var running sync.WaitGroup
	running.Go(func() {
		s.Run(ctx, p)
		cancel()
	})
	l.Stop = func() {
		cancel()
		running.Wait()
	}
	tb.Cleanup(l.Stop)
	serving := regexp.MustCompile(`Serving (\S*)/mcp`)
	Eventually(tb, "the server listens", func() bool { return serving.MatchString(l.Stderr()) || ctx.Err() != nil })
	if ctx.Err() != nil {
		tb.Fatalf("the server did not start: %s", l.Stderr())
	}
	l.URL = serving.FindStringSubmatch(l.Stderr())[1]
	return l
}

// Stderr returns what the server has printed.
func (l *Listener) Stderr() string { return l.stderr.String() }

// Connect returns a client over Streamable HTTP that signs in with the token.
func Connect(tb testing.TB, url, token string) *Client {
	tb.Helper()
	return ConnectAsking(tb, url, token, "", nil)
}

// Eras returns a version of the protocol from each of its eras.
func Eras() []string { return []string{serve.LastWithHandshake, "2026-07-28"} }

// ConnectAsking is Connect in the given version of the protocol, with a person who answers questions.
func ConnectAsking(tb testing.TB, url, token, version string, answer func(*mcp.ElicitParams) *mcp.ElicitResult) *Client {
	tb.Helper()
	connections := &http.Transport{}
	tb.Cleanup(connections.CloseIdleConnections)
	c := &Client{tb: tb, version: version, answer: answer}
	client := &http.Client{Transport: signed{connections, token}}
	c.connect(&mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: client}, func() {})
	return c
}

type signed struct {
	next  http.RoundTripper
	token string
}

func (s signed) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+s.token)
	return s.next.RoundTrip(r)
}
