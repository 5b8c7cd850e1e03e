// Package hostname matches hosts against a list that a person has typed.
package hostname

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
)

// A Pattern is an address, or a name with its subdomains. With *. before it, a name means only those.
type Pattern string

var validName = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// UnmarshalText also takes a URL of a whole site. A port or a path is refused, since it would not be held to.
func (p *Pattern) UnmarshalText(text []byte) error {
	host := strings.ToLower(string(text))
	host = strings.TrimPrefix(strings.TrimPrefix(host, "https://"), "http://")
	host = canonical(strings.TrimSuffix(host, "/"))
	if !isAddress(host) && !validName.MatchString(host) {
		return fmt.Errorf("%q is not a host such as example.org, with no port or path", text)
	}
	*p = Pattern(host)
	return nil
}

// Matches reports whether a host, without its port, is covered.
func (p Pattern) Matches(host string) bool {
	host = canonical(host)
	if isAddress(host) || isAddress(string(p)) {
		return host == string(p)
	}
	return host == string(p) || strings.HasSuffix(host, "."+strings.TrimPrefix(string(p), "*."))
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

func canonical(host string) string {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.Unmap().String()
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ascii, err := idna.ToASCII(host); err == nil {
		return ascii
	}
	return host
}
