package httpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
)

const (
	maxConnections = 4096
	// stallTime is how long a client may leave one write untaken.
	stallTime = time.Minute
)

// parseAddr reads MCP_HTTP_ADDR. Without a host it means loopback, never every interface.
func parseAddr(addr string) (network, address string, err error) {
	if path, ok := strings.CutPrefix(addr, "unix:"); ok && path != "" {
		return "unix", path, nil
	}
	address = strings.TrimSuffix(strings.TrimPrefix(addr, "http://"), "/")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", "", fmt.Errorf("MCP_HTTP_ADDR must be PORT, HOST:PORT or unix:PATH, not %q", addr)
	}
	return "tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// URL returns the address at which a client on this machine finds the server.
func (c Config) URL() (string, error) {
	network, address, err := parseAddr(c.Addr)
	if err != nil || network == "unix" {
		return "", cmp.Or(err, errors.New("clients' entries cannot name a socket; give MCP_HTTP_ADDR a port"))
	}
	if host, port, _ := net.SplitHostPort(address); net.ParseIP(host).IsUnspecified() {
		// Whoever names a host for the server reaches it by that, as another container does.
		named := slices.DeleteFunc(slices.Clone(c.Hosts), func(name string) bool { return strings.ContainsAny(name, "*:") })
		address = append(named, "localhost")[0] + ":" + port
	}
	if c.Cert != "" {
		return "https://" + address + "/mcp", nil
	}
	return "http://" + address + "/mcp", nil
}

func isLocal(network, address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, _ := netip.ParseAddr(host)
	return network == "unix" || host == "localhost" || ip.IsLoopback()
}

func listen(ctx context.Context, network, address string) (net.Listener, error) {
	if network == "unix" {
		removeIfStale(ctx, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if network == "unix" {
		if err := os.Chmod(address, 0o600); err != nil {
			return nil, errors.Join(err, listener.Close())
		}
	}
	return netutil.LimitListener(deadlineListener{listener}, maxConnections), nil
}

// removeIfStale clears away the socket of a server that was killed.
func removeIfStale(ctx context.Context, path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSocket == 0 {
		return
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err == nil {
		conn.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path) // listening reports it if it stays
	}
}

// A deadlineListener keeps a client that has stopped reading from holding up
// notifications to the others. The server's WriteTimeout would end streams too.
type deadlineListener struct{ net.Listener }

func (l deadlineListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return deadlineConn{conn}, nil
}

type deadlineConn struct{ net.Conn }

func (c deadlineConn) Write(data []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(stallTime)); err != nil {
		return 0, err
	}
	return c.Conn.Write(data)
}
