package httpclient

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// A Fetcher gets URLs that a model chose. It holds no credentials, follows
// redirects to any host, and puts every hop before its Guard.
type Fetcher struct {
	limits Service
	http   *http.Client
}

// NewFetcher returns a Fetcher with the Header, Timeout, TimeoutSetting, MaxReply
// and Attempts of limits.
func NewFetcher(guard Guard, limits Service) *Fetcher {
	direct := newTransport()
	direct.Proxy = nil
	direct.DialContext = guard.DialContext
	return &Fetcher{limits, &http.Client{Transport: guarded{guard, direct, newTransport()}, CheckRedirect: followAnywhere}}
}

// WithCookies returns a Fetcher that starts with no cookies and keeps those that it is sent.
// Some sites redirect to a page that sets one, and back.
func (f *Fetcher) WithCookies() *Fetcher {
	client := *f.http
	client.Jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
	return &Fetcher{f.limits, &client}
}

// Open gets a URL, as Client.Open does. The response's Request has the final URL.
func (f *Fetcher) Open(ctx context.Context, address string) (*http.Response, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil, fmt.Errorf("not a valid URL: %w", withoutURL(err))
	}
	// Models write the spaces of a query as they are, which no server takes.
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	site := f.limits
	site.Name = u.Host
	client := New(site)
	client.http = func() (*http.Client, error) { return f.http, nil }
	return client.Open(ctx, Request{url: u})
}

func followAnywhere(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return http.ErrUseLastResponse
	}
	req.Header.Del("Referer")
	return nil
}

// guarded checks at dial time, unless a proxy does the dialling. The proxy
// itself is the operator's choice, and may be private.
type guarded struct {
	guard           Guard
	direct, proxied *http.Transport
}

func (g guarded) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := g.guard.CheckURL(req.URL); err != nil {
		return nil, err
	}
	proxy, err := g.proxied.Proxy(req)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return g.direct.RoundTrip(req)
	}
	if err := g.guard.CheckHost(req.Context(), req.URL.Hostname()); err != nil {
		return nil, err
	}
	return g.proxied.RoundTrip(req)
}
