package main

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"unicode"
)

// Hosts and users go into a ProxyCommand's shell line, so they may hold no other punctuation.
const (
	hostPunctuation = "._-:+%/"
	userPunctuation = `._-@+:\`
)

// A destination is embedded in the arguments of each tool that connects.
type destination struct {
	Host     string `json:"host,omitempty" alias:"hostname" help:"Name or alias"`
	Port     int    `json:"port,omitempty" min:"0" help:"If not preset"`
	User     string `json:"user,omitempty" alias:"username" help:"If not preset"`
	Password string `json:"password,omitempty" is:"secret" help:"If not preset"`
	KeyPath  string `json:"key_path,omitempty" help:"Local key file"`
}

// parseDestination reads [ssh://][user@]host[:port].
func parseDestination(text string) (d destination, err error) {
	d.Host = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "ssh://"), "/")
	if at := strings.LastIndexByte(d.Host, '@'); at >= 0 {
		d.User = d.Host[:at]
		d.Host = d.Host[at+1:]
	}
	if host, port, err := net.SplitHostPort(d.Host); err == nil {
		d.Host = host
		d.Port, err = parsePort(port)
		if err != nil {
			return d, err
		}
	}
	d.Host = strings.TrimSuffix(strings.TrimPrefix(d.Host, "["), "]")
	return d, nil
}

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%.20q is not a port", text)
	}
	return int(port), nil
}

// split moves a user and a port out of Host, and checks the names.
func (d destination) split() (destination, error) {
	inHost, err := parseDestination(d.Host)
	if err != nil {
		return d, err
	}
	d.Host = inHost.Host
	d.User = cmp.Or(inHost.User, d.User)
	d.Port = cmp.Or(inHost.Port, d.Port)
	if d.Port > math.MaxUint16 {
		return d, fmt.Errorf(`"port" must be at most %d`, math.MaxUint16)
	}
	if !isSafeName(d.Host, hostPunctuation) {
		return d, fmt.Errorf("%.80q is not the name or address of a host", d.Host)
	}
	if d.User != "" && !isSafeName(d.User, userPunctuation) {
		return d, fmt.Errorf("%.80q is not the name of a user", d.User)
	}
	return d, nil
}

// isSafeName reports whether a name means nothing but itself to a shell, and cannot be taken for a flag.
func isSafeName(name, punctuation string) bool {
	if name == "" || len(name) > 255 || name[0] == '-' || strings.HasSuffix(name, `\`) {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}
