package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/system/background"
)

// connectTime leaves room for npx or docker to fetch the server first.
const connectTime = 2 * time.Minute

var errNoHandshake = errors.New("it refused the handshake")

// A link is one live connection.
type link struct {
	session *mcp.ClientSession
	ended   chan struct{}
	// close ends it, and adds to the reason whatever the server left behind.
	close func(reason error) error
}

// dial connects in the given version of the protocol or, for "", the newest.
func (s *Server) dial(ctx context.Context, version string) (*link, error) {
	transport, release, err := s.transport(ctx)
	if err != nil {
		return nil, err
	}
	// An SSE stream lives as long as the context that opened it, so the deadline is lifted by hand.
	life, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(connectTime, background.Safe(func() { cancel(fmt.Errorf("it did not answer within %v", connectTime)) }))
	session, err := s.client().Connect(life, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	timer.Stop()
	if err != nil {
		switch refusal, refused := errors.AsType[*jsonrpc.Error](err); {
		case errors.Is(err, ErrSignIn):
			err = unwrapURL(err)
		case refused && !isTransportError(refusal):
			err = fmt.Errorf("%w: %s", errNoHandshake, refusal.Message)
		case life.Err() != nil:
			err = context.Cause(life)
		}
		cancel(nil)
		return nil, release(err)
	}
	l := &link{session: session, ended: make(chan struct{})}
	background.Go(func() {
		_ = session.Wait() // release knows more about why
		close(l.ended)
	})
	l.close = func(reason error) error {
		defer cancel(nil)
		reason = release(reason)
		background.Go(func() { session.Close() })
		select {
		case <-l.ended:
		case <-time.After(time.Second): // a remote server need not hear our goodbye
		}
		return reason
	}
	return l, nil
}

// isTransportError tells the SDK's own codes, for a closed or refused connection, from a server's answer.
func isTransportError(err *jsonrpc.Error) bool { return -32005 <= err.Code && err.Code <= -32003 }

func (s *Server) client() *mcp.Client {
	options := &mcp.ClientOptions{
		Capabilities:                &mcp.ClientCapabilities{},
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { s.markStale() },
		PromptListChangedHandler:    func(context.Context, *mcp.PromptListChangedRequest) { s.markStale() },
		ResourceListChangedHandler:  func(context.Context, *mcp.ResourceListChangedRequest) { s.markStale() },
		ProgressNotificationHandler: s.hearProgress,
		ResourceUpdatedHandler:      s.hearUpdate,
	}
	if s.pool.options.Questions {
		options.ElicitationHandler = s.hearQuestion
		options.Capabilities.Elicitation = &mcp.ElicitationCapabilities{
			Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{},
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcps", Version: s.pool.options.Version}, options)
	client.AddSendingMiddleware(uncachedLists)
	return client
}

func (s *Server) transport(ctx context.Context) (transport mcp.Transport, release func(error) error, err error) {
	if s.URL == "" {
		return s.spawn(ctx)
	}
	address, _ := url.Parse(s.URL) // checked with the file
	connections := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
	}
	signed := http.RoundTripper(connections)
	if s.hooks.Sign != nil {
		signed = s.hooks.Sign(connections)
	}
	client := &http.Client{Transport: withHeaders{signed, address, s.Headers}}
	release = func(reason error) error {
		connections.CloseIdleConnections()
		return reason
	}
	if s.SSE {
		return recordedTransport{&mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client, MaxEventSize: stdio.MaxMessage}}, release, nil
	}
	client.Transport = recordedHTTP{client.Transport}
	return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxEventSize: stdio.MaxMessage}, release, nil
}

// withHeaders signs requests to one site, and lets none go to another, by a redirect or as SSE's endpoint.
type withHeaders struct {
	next    http.RoundTripper
	site    *url.URL
	headers map[string]string
}

func (t withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != t.site.Scheme || r.URL.Host != t.site.Host {
		return nil, fmt.Errorf("it sent us on to %s://%s; make that the url if it is right", r.URL.Scheme, r.URL.Host)
	}
	r = r.Clone(r.Context())
	for name, value := range t.headers {
		r.Header.Set(name, value)
	}
	return t.next.RoundTrip(r)
}

// probe fails only if the server cannot be reached. One that is busy, or knows no ping, is still there.
func probe(ctx context.Context, session *mcp.ClientSession) error {
	ctx, cancel := context.WithTimeout(ctx, probeGap/3)
	defer cancel()
	err := session.Ping(ctx, nil)
	if _, unreachable := errors.AsType[*net.OpError](err); unreachable {
		return err
	}
	return nil
}
