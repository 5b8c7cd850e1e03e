package config

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
)

// HashPrefix marks a token that the file holds only as its hash.
const HashPrefix = "sha256:"

// A Key is a person's or a program's way in, and its rights.
type Key struct {
	Name string
	hash string // of its token; "" for a key that only the OpenID provider lets in
	// Claims are the values of the provider's claim that sign in as this key.
	Claims  []string
	Expires time.Time
	Admin   bool

	Servers          []string // nil for all
	Include, Exclude []string // patterns of tool names; a nil Include takes all
	ReadOnly         bool
	Confirm          []string
	MaxCalls         int
	CallsPerMinute   int

	Env     map[string]string
	secrets []string
}

// HashOf stands for a token wherever one is kept or compared.
func HashOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// IsCommon reports whether a caller comes from the common settings, or is the nobody of stdio. Those have every right.
func IsCommon(caller string) bool {
	return caller == "" || strings.HasPrefix(caller, "MCP_HTTP_") || strings.HasPrefix(caller, "user:")
}

func (f *File) addKey(entry proxyconfig.Value) error {
	k := &Key{Name: entry.Name()}
	var token string
	unknown, err := entry.Decode(proxyconfig.Fields{
		"token": &token, "claims": &k.Claims, "expires": k.readExpiry, "admin": &k.Admin,
		"servers": &k.Servers, "read_only": &k.ReadOnly,
		"include": proxyconfig.Patterns(&k.Include), "exclude": proxyconfig.Patterns(&k.Exclude),
		"confirm":   proxyconfig.Patterns(&k.Confirm),
		"max_calls": &k.MaxCalls, "calls_per_minute": &k.CallsPerMinute, "env": &k.Env,
	})
	if err != nil {
		return err
	}
	if len(unknown) > 0 { // it may have been meant to take a right away
		return unknown[0].Errorf("is not known; a key has token, claims, expires, admin, servers, include, exclude, read_only, " +
			"confirm, max_calls, calls_per_minute and env")
	}
	for name, value := range k.Env {
		k.secrets = append(k.secrets, redact.In(name, value)...)
	}
	problem := k.setToken(strings.TrimSpace(token))
	if problem == "" {
		problem = f.checkKey(k)
	}
	if problem != "" {
		return entry.Errorf("%s", problem)
	}
	f.Keys = append(f.Keys, k)
	return nil
}

// setToken returns what is wrong with the token, or "".
func (k *Key) setToken(token string) string {
	hash, isHash := strings.CutPrefix(strings.ToLower(token), HashPrefix)
	switch {
	case token == "" && len(k.Claims) == 0:
		return "needs a token"
	case isHash && !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(hash):
		return "has a hash that is not 64 hexadecimal digits"
	case isHash:
		k.hash = hash
	case strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }):
		return "needs a token that is one line of plain ASCII"
	case token != "":
		k.hash = HashOf(token)
		k.secrets = append(k.secrets, token)
	}
	return ""
}

func (f *File) checkKey(k *Key) string {
	for _, name := range k.Servers {
		if _, ok := f.Server(name); !ok {
			return fmt.Sprintf("names the server %q, which is not in the file", name)
		}
	}
	switch twin := f.KeyWithHash(k.hash); {
	case IsCommon(k.Name):
		return "is a name that the common settings use; choose another"
	case twin != nil:
		return "and " + twin.Name + " have the same token"
	case len(k.Claims) > 0 && f.Provider.Issuer == "":
		return "has claims, which need oidc at the top of the file"
	case k.MaxCalls < 0 || k.CallsPerMinute < 0:
		return "has a limit below zero"
	}
	return ""
}

func (k *Key) readExpiry(v proxyconfig.Value) error {
	text, err := v.Text()
	if err != nil {
		return err
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05"} {
		k.Expires, err = time.ParseInLocation(layout, text, time.Local)
		if err == nil {
			return nil
		}
	}
	return v.Errorf("must be a date such as 2027-01-31, or a time such as 2027-01-31T18:00:00Z")
}

// IsExpired reports whether the key's time is up.
func (k *Key) IsExpired() bool { return !k.Expires.IsZero() && !time.Now().Before(k.Expires) }

// IsLimited reports whether there may be a tool that the key cannot use.
func (k *Key) IsLimited() bool {
	return k.Servers != nil || k.Include != nil || k.Exclude != nil || k.ReadOnly
}

// Sees reports whether the key may see what the named key has done.
func (k *Key) Sees(owner string) bool { return k.Admin || k.Name == owner }

// Fingerprint changes with the token and the claims, so that what was granted or revoked for the old ones no longer holds.
func (k *Key) Fingerprint() string {
	if len(k.Claims) == 0 {
		return k.hash
	}
	return HashOf(k.hash + strings.Join(k.Claims, "\x00"))
}

// HasToken reports whether the key has one. Without it, only the users of an OpenID provider can use the key.
func (k *Key) HasToken() bool { return k.hash != "" }
