package main

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/proxy"
)

// hashPrefix marks a token that the file holds only as its hash.
const hashPrefix = "sha256:"

// A key is a person's or a program's way in, and its rights.
type key struct {
	name string
	hash string // of its token; "" for a key that only the OpenID provider lets in
	// claims are the values of the provider's claim that sign in as this key.
	claims  []string
	expires time.Time
	admin   bool

	servers          []string // nil for all
	include, exclude []string // patterns of tool names; a nil include takes all
	readOnly         bool
	confirm          []string
	maxCalls         int
	callsPerMinute   int

	env     map[string]string
	secrets []string
}

func hashOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// isCommon reports whether a caller comes from the common settings, or is the nobody of stdio. Those have every right.
func isCommon(caller string) bool {
	return caller == "" || strings.HasPrefix(caller, "MCP_HTTP_") || strings.HasPrefix(caller, "user:")
}

func (p *plan) addKey(entry proxy.Value) error {
	k := &key{name: entry.Name()}
	var token string
	unknown, err := entry.Decode(proxy.Fields{
		"token": &token, "claims": &k.claims, "expires": k.readExpiry, "admin": &k.admin,
		"servers": &k.servers, "include": &k.include, "exclude": &k.exclude, "read_only": &k.readOnly, "confirm": &k.confirm,
		"max_calls": &k.maxCalls, "calls_per_minute": &k.callsPerMinute, "env": &k.env,
	})
	if err != nil {
		return err
	}
	if len(unknown) > 0 { // it may have been meant to take a right away
		return unknown[0].Errorf("is not known; a key has token, claims, expires, admin, servers, include, exclude, read_only, " +
			"confirm, max_calls, calls_per_minute and env")
	}
	for name, value := range k.env {
		if redact.NamesSecret(name) {
			k.secrets = append(k.secrets, value)
		}
	}
	problem := k.setToken(strings.TrimSpace(token))
	if problem == "" {
		problem = p.checkKey(k)
	}
	if problem != "" {
		return entry.Errorf("%s", problem)
	}
	p.keys = append(p.keys, k)
	return nil
}

// setToken returns what is wrong with the token, or "".
func (k *key) setToken(token string) string {
	hash, isHash := strings.CutPrefix(strings.ToLower(token), hashPrefix)
	switch {
	case token == "" && len(k.claims) == 0:
		return "needs a token"
	case isHash && !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(hash):
		return "has a hash that is not 64 hexadecimal digits"
	case isHash:
		k.hash = hash
	case strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }):
		return "needs a token that is one line of plain ASCII"
	case token != "":
		k.hash = hashOf(token)
		k.secrets = append(k.secrets, token)
	}
	return ""
}

func (p *plan) checkKey(k *key) string {
	for _, name := range k.servers {
		if _, ok := p.server(name); !ok {
			return fmt.Sprintf("names the server %q, which is not in the file", name)
		}
	}
	switch twin := p.withHash(k.hash); {
	case isCommon(k.name):
		return "is a name that the common settings use; choose another"
	case twin != nil:
		return "and " + twin.name + " have the same token"
	case len(k.claims) > 0 && p.provider == nil:
		return "has claims, which need oidc at the top of the file"
	case k.maxCalls < 0 || k.callsPerMinute < 0:
		return "has a limit below zero"
	}
	return proxy.CheckPatterns(slices.Concat(k.include, k.exclude, k.confirm))
}

func (k *key) readExpiry(v proxy.Value) error {
	text, err := v.Text()
	if err != nil || text == "" {
		return err
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05"} {
		k.expires, err = time.ParseInLocation(layout, text, time.Local)
		if err == nil {
			return nil
		}
	}
	return v.Errorf("must be a date such as 2027-01-31, or a time such as 2027-01-31T18:00:00Z")
}

func (k *key) isExpired() bool { return !k.expires.IsZero() && !time.Now().Before(k.expires) }

func (k *key) reaches(s *proxy.Server) bool {
	return k.servers == nil || slices.Contains(k.servers, s.Name)
}

func (k *key) isLimited() bool {
	return k.servers != nil || k.include != nil || k.exclude != nil || k.readOnly
}
