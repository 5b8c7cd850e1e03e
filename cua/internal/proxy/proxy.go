// Package proxy carries all of a browser's requests through Go, where each
// address can be checked as it is dialled.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/system/background"
)

const handshakeTime = 30 * time.Second

// A Guard decides where requests may go, as httpclient.Guard does.
type Guard interface {
	CheckURL(*url.URL) error
	CheckHost(ctx context.Context, host string) error
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// A Proxy is an HTTP proxy on loopback.
type Proxy struct {
	URL      string
	guard    Guard
	upstream func(*url.URL) (*url.URL, error)
	server   *http.Server
	direct   *http.Transport
	relayed  *http.Transport
	failures *httpclient.Cache[error] // by host
}

// Start listens on a free port. upstream names the user's own proxy for a URL, or nil.
func Start(guard Guard, upstream func(*url.URL) (*url.URL, error)) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		URL:      "http://" + listener.Addr().String(),
		guard:    guard,
		upstream: upstream,
		failures: httpclient.NewCache[error](256, time.Minute),
	}
	p.direct = &http.Transport{
		DialContext:         guard.DialContext,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 6,
		IdleConnTimeout:     time.Minute,
	}
	p.relayed = &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) { return upstream(r.URL) }, DisableCompression: true}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: handshakeTime, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, 0)}
	background.Go(func() { p.server.Serve(listener) }) //nolint:errcheck // it ends only on Close
	return p, nil
}

// Close stops listening.
func (p *Proxy) Close() {
	p.server.Close()
	p.direct.CloseIdleConnections()
	p.relayed.CloseIdleConnections()
}

// Failure says why a request to a URL's host has just failed, if it failed here.
func (p *Proxy) Failure(address string) (failure error) {
	if u, err := url.Parse(address); err == nil {
		failure, _ = p.failures.Get(u.Hostname())
	}
	return failure
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		r.URL.Scheme = "https"
	}
	via, err := p.upstream(r.URL)
	if via != nil {
		err = p.guard.CheckHost(r.Context(), r.URL.Hostname())
	}
	switch {
	case err != nil:
		p.fail(w, r, err)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, via)
	default:
		forward := httputil.ReverseProxy{
			Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
			Transport: p.direct, FlushInterval: -1, ErrorHandler: p.fail, ErrorLog: p.server.ErrorLog,
		}
		if via != nil {
			forward.Transport = p.relayed
		}
		p.failures.Put(r.URL.Hostname(), nil)
		forward.ServeHTTP(w, r)
	}
}

// fail hangs up, since an answer would pass for the site's own.
func (p *Proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		p.failures.Put(r.URL.Hostname(), err)
	}
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		conn.Close()
	}
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, via *url.URL) {
	dial := p.guard.DialContext
	if via != nil {
		dial = func(ctx context.Context, _, address string) (net.Conn, error) { return connect(ctx, via, address) }
	}
	site, err := dial(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	defer site.Close()
	p.failures.Put(r.URL.Hostname(), nil)
	browser, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer browser.Close()
	fmt.Fprint(browser, "HTTP/1.1 200 OK\r\n\r\n")
	background.Go(func() {
		_, _ = io.Copy(site, buffered) // either side may hang up
		site.Close()
	})
	_, _ = io.Copy(browser, site)
}

// connect opens a tunnel through the user's proxy.
func connect(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: handshakeTime}
	dial := dialer.DialContext
	if via.Scheme == "https" {
		dial = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), via.Scheme)))
	if err != nil {
		return nil, fmt.Errorf("HTTPS_PROXY: %w", err)
	}
	defer time.AfterFunc(handshakeTime, background.Safe(func() { conn.Close() })).Stop()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	_ = request.Write(conn)                                         // the read fails too
	reply, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answered %s", reply.Status)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("HTTPS_PROXY: %w", err)
	}
	return conn, nil
}
