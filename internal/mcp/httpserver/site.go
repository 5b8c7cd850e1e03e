// Package httpserver serves MCP over HTTP: it listens, checks who is asking and
// from where, and speaks Streamable HTTP in both eras and the older SSE.
package httpserver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	headerTime = 10 * time.Second
	idleTime   = 2 * time.Minute
	maxHeader  = 64 << 10
	// On shutdown calls get drainTime to finish, and then cancelTime to stop. Docker kills after 10 seconds.
	drainTime  = 5 * time.Second
	cancelTime = 3 * time.Second
)

// Config holds the settings.
type Config struct {
	Addr      string            `env:"MCP_HTTP_ADDR"       flag:"http" help:"Serve HTTP instead of stdio, on PORT (loopback), HOST:PORT or unix:PATH."`
	Token     settings.Secret   `env:"MCP_HTTP_TOKEN"                  help:"The token that clients must send. With no way to sign in set, one is made and printed."`
	TokenFile settings.Path     `env:"MCP_HTTP_TOKEN_FILE"             help:"A file that holds the token."`
	Users     []settings.Secret `env:"MCP_HTTP_USERS"                  help:"People who may sign in, as name:bcrypt-hash, comma-separated."                          is:"strict"`
	NoAuth    bool              `env:"MCP_HTTP_NO_AUTH"                help:"Ask for no token. Only on loopback or a socket."                                        is:"strict"`
	Hosts     []string          `env:"MCP_HTTP_HOSTS"                  help:"Further host names to answer to, or *."                                                 is:"strict"`
	Origins   []settings.URL    `env:"MCP_HTTP_ORIGINS"                help:"Other sites whose pages may call this server."                                          is:"strict"`
	Cert      settings.Path     `env:"MCP_HTTP_TLS_CERT"               help:"A PEM certificate chain, to serve HTTPS."`
	CertKey   settings.Path     `env:"MCP_HTTP_TLS_KEY"                help:"Its private key."`
	MaxCalls  int               `env:"MCP_HTTP_MAX_CALLS"              help:"The most calls at once."                                                                            default:"256" min:"1"`
}

// A Site is what a server puts on the network.
type Site struct {
	Config
	Log *slog.Logger
	// OwnSignIns says that Routes lets further callers in, so that no token has to be made.
	OwnSignIns bool
	// Routes, if set, takes the place of the usual routes. The protocol's handler expects a caller in the request's context.
	Routes func(auth *Auth, protocol http.Handler) http.Handler
}

// ProtocolPaths lists the paths at which clients look for the protocol, as patterns.
func ProtocolPaths() []string { return []string{"/mcp", "/mcp/{$}", "/api/mcp", "/sse"} }

// Check reports what would keep the site from being served.
func (site *Site) Check() error {
	_, err := site.prepare()
	return err
}

// prepared holds the settings, understood.
type prepared struct {
	network, address string
	tls              *tls.Config
	auth             *Auth
	guard            guard
}

func (site *Site) prepare() (p prepared, err error) {
	c := site.Config
	p.network, p.address, err = parseAddr(c.Addr)
	if err != nil {
		return p, err
	}
	if c.NoAuth && !isLocal(p.network, p.address) {
		return p, errors.New("MCP_HTTP_NO_AUTH works only on loopback or a socket")
	}
	if (c.Cert == "") != (c.CertKey == "") {
		return p, errors.New("set both MCP_HTTP_TLS_CERT and MCP_HTTP_TLS_KEY, or neither")
	}
	if c.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(string(c.Cert), string(c.CertKey))
		if err != nil {
			return p, fmt.Errorf("MCP_HTTP_TLS_CERT and MCP_HTTP_TLS_KEY: %w", err)
		}
		p.tls = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	p.guard = newGuard(c, p)
	p.auth, err = NewAuth(site)
	return p, err
}

// Serve serves the site until ctx ends. It then lets calls finish, and ends those that take too long with cancelCalls.
// It tells notices where it listens.
func (site *Site) Serve(ctx context.Context, protocol *mcp.Server, cancelCalls func(), notices io.Writer) error {
	p, err := site.prepare()
	if err != nil {
		return err
	}
	listener, err := listen(ctx, p.network, p.address)
	if err != nil {
		return fmt.Errorf("MCP_HTTP_ADDR: %w", err)
	}
	if p.auth.generated != "" {
		fmt.Fprintf(notices, "MCP_HTTP_TOKEN is not set, so this run's token is %s\n", p.auth.generated)
	}
	where := "http://" + listener.Addr().String() + "/mcp"
	switch {
	case p.network == "unix":
		where = "/mcp on unix:" + p.address
	case p.tls != nil:
		where = "https://" + listener.Addr().String() + "/mcp"
	}
	fmt.Fprintln(notices, "Serving", where)

	calls := newCalls(protocol, site.MaxCalls)
	server := &http.Server{
		Handler: p.guard.check(site.routes(protocol, p.auth, calls)), TLSConfig: p.tls,
		ReadHeaderTimeout: headerTime, IdleTimeout: idleTime, MaxHeaderBytes: maxHeader,
		ErrorLog: slog.NewLogLogger(site.Log.Handler(), slog.LevelInfo),
	}
	defer server.Close()
	failed := make(chan error, 1)
	background.Go(func() { failed <- serveOn(server, listener) })
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	// Shutdown stops accepting. It never finishes by itself, because streams stay open.
	background.Go(func() { _ = server.Shutdown(context.WithoutCancel(ctx)) })
	calls.await(drainTime)
	cancelCalls()
	calls.await(cancelTime)
	return err
}

func serveOn(server *http.Server, listener net.Listener) error {
	if server.TLSConfig != nil {
		return server.ServeTLS(listener, "", "")
	}
	return server.Serve(listener)
}

func (site *Site) routes(server *mcp.Server, auth *Auth, calls *calls) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	protocol := WithBody(newTransports(server, calls))
	if site.Routes != nil {
		mux.Handle("/", site.Routes(auth, protocol))
		return mux
	}
	for _, path := range ProtocolPaths() {
		mux.Handle(path, auth.require(protocol))
	}
	return mux
}
