package httpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/stdio"
)

const bodyTime = 2 * time.Minute

// A guard keeps out the pages of other sites, which a browser would let reach a private address.
type guard struct {
	hosts   []string
	origins []settings.URL
}

func newGuard(c Config, p prepared) guard {
	machine, _ := os.Hostname() // without one there is a name fewer
	hosts := append([]string{"localhost", "*.localhost", "host.docker.internal", machine, p.address}, c.Hosts...)
	if p.tls != nil && p.tls.Certificates[0].Leaf != nil {
		hosts = append(hosts, p.tls.Certificates[0].Leaf.DNSNames...)
	}
	if p.network == "unix" {
		hosts = []string{"*"} // no browser reaches a socket, and clients make up a name
	}
	for i, host := range hosts {
		hosts[i] = hostname(host)
	}
	return guard{hosts, c.Origins}
}

func hostname(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

// answersTo takes any address, since only a name can be rebound to this machine by an attacker.
func (g guard) answersTo(host string) bool {
	name := hostname(host)
	_, err := netip.ParseAddr(name)
	return err == nil || slices.ContainsFunc(g.hosts, func(allowed string) bool {
		ending, wild := strings.CutPrefix(allowed, "*")
		return name == allowed || wild && strings.HasSuffix(name, ending)
	})
}

func (g guard) check(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		_, originHost, _ := strings.Cut(origin, "://")
		switch {
		case !g.answersTo(r.Host):
			http.Error(w, "this server does not answer to that host name; add it to MCP_HTTP_HOSTS", http.StatusForbidden)
		case origin == "" || originHost != "" && strings.EqualFold(originHost, r.Host):
			next.ServeHTTP(w, r)
		case !slices.ContainsFunc(g.origins, func(allowed settings.URL) bool { return strings.EqualFold(string(allowed), origin) }):
			http.Error(w, "pages of that origin may not call this server; add it to MCP_HTTP_ORIGINS", http.StatusForbidden)
		default:
			w.Header().Set("Vary", "Origin")
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Expose-Headers", sessionHeader+", WWW-Authenticate")
			if r.Method != http.MethodOptions {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
			w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			w.WriteHeader(http.StatusNoContent)
		}
	})
}

// A body is a request's content, read whole.
type body struct {
	io.ReadCloser
	data []byte
}

// WithBody reads the body within its limits of size and time.
func WithBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var data []byte
		err := error(&http.MaxBytesError{})
		if r.ContentLength <= stdio.MaxMessage {
			conn := http.NewResponseController(w)
			_ = conn.SetReadDeadline(time.Now().Add(bodyTime)) // a connection that refuses is closed, and so fails the read
			data, err = io.ReadAll(http.MaxBytesReader(w, r.Body, stdio.MaxMessage))
			_ = conn.SetReadDeadline(time.Time{})
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, fmt.Sprintf("the message is over the limit of %d MiB", stdio.MaxMessage>>20), http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, "the body did not arrive whole", http.StatusBadRequest)
			return
		}
		whole := *r
		whole.Body = body{io.NopCloser(bytes.NewReader(data)), data}
		next.ServeHTTP(w, &whole)
	})
}
