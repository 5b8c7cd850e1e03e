package proxy

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// A counter is a guard that allows everything and counts its dials.
type counter struct {
	httpclient.Guard
	dials chan string
}

func (c counter) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	c.dials <- address
	return c.Guard.DialContext(ctx, network, address)
}

func start(t *testing.T, guard Guard, upstream *Proxy) *Proxy {
	t.Helper()
	p, err := Start(guard, func(*url.URL) (*url.URL, error) {
		if upstream == nil {
			return nil, nil
		}
		return url.Parse(upstream.URL)
	})
	servetest.Must(t, err)
	t.Cleanup(p.Close)
	return p
}

func get(t *testing.T, p *Proxy, site *httptest.Server) string {
	t.Helper()
	transport := site.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(p.URL) }
	defer transport.CloseIdleConnections()
	reply, err := (&http.Client{Transport: transport}).Get(site.URL + "/a%2Fb?x=1;y=%")
	if err != nil {
		return fmt.Sprint("failed: ", p.Failure(site.URL))
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	servetest.Must(t, err)
	return string(body)
}

func TestRequestsPassUnchangedAndOnlyWhereAllowed(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, r.Header.Get("X-Forwarded-For"))
	})
	for _, site := range []*httptest.Server{httptest.NewServer(echo), httptest.NewTLSServer(echo)} {
		t.Cleanup(site.Close)
		dials := make(chan string, 10)
		users := start(t, counter{httpclient.Guard{AllowPrivate: true}, dials}, nil)
		for _, upstream := range []*Proxy{nil, users} {
			servetest.Equal(t, get(t, start(t, httpclient.Guard{AllowPrivate: true}, upstream), site), "/a%2Fb?x=1;y=%")
			servetest.Equal(t, get(t, start(t, httpclient.Guard{}, upstream), site), "failed: 127.0.0.1 is a private or local address")
		}
		servetest.Equal(t, len(dials), 1)
	}
}
