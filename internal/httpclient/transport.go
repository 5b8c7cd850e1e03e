package httpclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/text/bom"
)

const (
	maxRedirects   = 10
	connectTimeout = 10 * time.Second
)

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
	}
}

func (s Service) httpClient() (*http.Client, error) {
	transport := newTransport()
	if s.CAFile != "" {
		pool, err := trust(string(s.CAFile))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(s.CASetting, "the CA file"), err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: pool}
	}
	base, err := url.Parse(string(s.URL))
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("%s is not set to a URL", cmp.Or(s.URLSetting, "the address of "+s.Name))
	}
	var next http.RoundTripper = transport
	if s.Wrap != nil {
		next = s.Wrap(next)
	}
	return &http.Client{Transport: confined{base, next}, CheckRedirect: stayOnHost}, nil
}

func trust(path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	// Some editors put a byte order mark before the first BEGIN line.
	if !pool.AppendCertsFromPEM(bom.Decode(pem)) {
		return nil, fmt.Errorf("%s holds no PEM certificate; it must be text with a BEGIN CERTIFICATE line", path)
	}
	return pool, nil
}

// confined sends requests to one host only, whoever made their URLs.
type confined struct {
	base *url.URL
	next http.RoundTripper
}

func (c confined) RoundTrip(req *http.Request) (*http.Response, error) {
	if !sameHost(c.base, req.URL) {
		return nil, refusedError("requests go only to " + c.base.Host + ", not to " + req.URL.Host)
	}
	return c.next.RoundTrip(req)
}

// stayOnHost also stops at a redirect that turns a write into a GET, whose
// success would pass for the write's.
func stayOnHost(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects || req.Method != via[0].Method || !sameHost(via[len(via)-1].URL, req.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

// sameHost allows the step from http up to https, but not the step down.
func sameHost(from, to *url.URL) bool {
	return strings.EqualFold(hostAndPort(from), hostAndPort(to)) && (from.Scheme == to.Scheme || to.Scheme == "https")
}

func hostAndPort(u *url.URL) string {
	if u.Scheme == "https" {
		return strings.TrimSuffix(u.Host, ":443")
	}
	return strings.TrimSuffix(u.Host, ":80")
}
