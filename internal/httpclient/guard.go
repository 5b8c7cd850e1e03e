package httpclient

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"code.dny.dev/ssrf"

	"github.com/mcps/mcps/internal/text/hostname"
)

// A Guard keeps a URL that a model chose away from private, loopback,
// link-local and other addresses that are not on the public internet.
type Guard struct {
	AllowPrivate bool
	Setting      string // the setting behind AllowPrivate, for errors
	// Hosts, if there are any, are the only ones that may be reached.
	Hosts []hostname.Pattern
}

type refusedError string

func (e refusedError) Error() string { return string(e) }

// DialContext is net.Dialer's, except that it checks each address just before it
// connects to it, so a name cannot resolve one way for the check and another for use.
func (g Guard) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if err := g.checkName(host); err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: connectTimeout, Control: g.control}
	return dialer.DialContext(ctx, network, address)
}

func (g Guard) control(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return g.CheckAddr(to.Addr())
}

// CheckURL refuses what can be refused without a look-up: a scheme other than
// http and https, and a host that is private on its face.
func (g Guard) CheckURL(u *url.URL) error {
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return refusedError("a URL must start with http:// or https:// and name a host")
	}
	return g.checkName(u.Hostname())
}

// CheckHost resolves a host and checks all its addresses. It is for a request
// that a proxy will dial.
func (g Guard) CheckHost(ctx context.Context, host string) error {
	if err := g.checkName(host); err != nil || g.AllowPrivate {
		return err
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return err
	}
	for _, ip := range addresses {
		if err := g.CheckAddr(ip); err != nil {
			return err
		}
	}
	return nil
}

// CheckAddr refuses an address that is not public.
func (g Guard) CheckAddr(ip netip.Addr) error {
	ip = ip.Unmap()
	if ssrf.IPv6NAT64Prefix.Contains(ip) {
		// On an IPv6-only network, this stands for the IPv4 address at its end.
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	if g.AllowPrivate || ssrf.New().SafeAddr(ip) == nil {
		return nil
	}
	return g.refuse(ip.String())
}

func (g Guard) checkName(host string) error {
	if len(g.Hosts) > 0 && !slices.ContainsFunc(g.Hosts, func(p hostname.Pattern) bool { return p.Matches(host) }) {
		return refusedError(fmt.Sprintf("%s is not among the hosts that MCP_ALLOWED_HOSTS allows: %s", host, g.Hosts))
	}
	if g.AllowPrivate {
		return nil
	}
	name := strings.TrimRight(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(name); err == nil {
		return g.CheckAddr(ip)
	}
	// No public name ends in a number. Browsers and proxies read 0x7f.1 and
	// 2130706433 as addresses.
	last := name[strings.LastIndexByte(name, '.')+1:]
	numeric := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	if numeric || last == "localhost" || last == "local" || last == "internal" {
		return g.refuse(host)
	}
	return nil
}

func (g Guard) refuse(host string) error {
	message := host + " is a private or local address"
	if g.Setting != "" {
		message += "; the user can allow these with " + g.Setting + "=true"
	}
	return refusedError(message)
}
