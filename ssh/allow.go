package main

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/mcps/mcps/ssh/internal/remote"
	"github.com/mcps/mcps/ssh/internal/sshconfig"
)

// A hostPattern is an entry of SSH_ALLOWED_HOSTS.
type hostPattern struct {
	text    string
	where   destination
	network netip.Prefix
}

func (p *hostPattern) UnmarshalText(text []byte) (err error) {
	p.text = string(text)
	p.where, err = parseDestination(p.text)
	if err != nil {
		return err
	}
	if strings.Contains(p.where.Host, "/") {
		p.network, err = netip.ParsePrefix(p.where.Host)
		return err
	}
	if !isSafeName(strings.NewReplacer("*", "x", "?", "x").Replace(p.where.Host), hostPunctuation) {
		return fmt.Errorf("%q is not a host, a wildcard or a CIDR range", p.text)
	}
	return nil
}

// allows goes by names as they are written: DNS, which another party may control, is not asked.
func (p hostPattern) allows(t *remote.Target) bool {
	if p.where.Port != 0 && p.where.Port != t.Port || p.where.User != "" && p.where.User != t.User {
		return false
	}
	address, err := netip.ParseAddr(t.Host)
	switch {
	case p.network.IsValid():
		return err == nil && p.network.Contains(address.Unmap())
	case strings.Trim(p.where.Host, "0123456789.*?") == "" && strings.ContainsAny(p.where.Host, "0123456789"):
		// 10.0.* means addresses, not 10.0.example.com.
		return err == nil && sshconfig.Match(p.where.Host, t.Host)
	}
	return sshconfig.Match(p.where.Host, t.Name) || sshconfig.Match(p.where.Host, t.Host)
}

func (c *client) isListed(t *remote.Target) bool {
	for _, pattern := range c.Allowed {
		if pattern.allows(t) {
			return true
		}
	}
	return false
}

func (c *client) allowedHosts() (texts []string) {
	for _, pattern := range c.Allowed {
		texts = append(texts, pattern.text)
	}
	return texts
}
