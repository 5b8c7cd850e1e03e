// Package redact keeps secret values out of results and logs.
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// minLength spares ordinary text: hiding the password "pi" would mangle every "pipe".
const minLength = 6

// A Redactor hides a fixed set of secrets. The zero value hides nothing.
type Redactor struct {
	replacer *strings.Replacer
}

// New returns a Redactor for the secrets, as they are and as they appear in a URL.
func New(secrets ...string) Redactor {
	var forms []string
	for _, s := range secrets {
		if len(s) >= minLength {
			forms = append(forms, s, url.QueryEscape(s), url.PathEscape(s))
		}
	}
	if len(forms) == 0 {
		return Redactor{}
	}
	// Longest first, so that a secret which begins with another leaves no tail.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, Mark)
	}
	return Redactor{strings.NewReplacer(pairs...)}
}

// Active reports whether there is anything to hide.
func (r Redactor) Active() bool { return r.replacer != nil }

// Text returns s with every secret replaced by Mark.
func (r Redactor) Text(s string) string {
	if r.replacer == nil {
		return s
	}
	return r.replacer.Replace(s)
}

// NamesSecret reports whether a key, a variable or a header is named as credentials are.
func NamesSecret(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc(
		[]string{"password", "passwd", "passphrase", "secret", "token", "_key", "-key", "apikey", "authorization", "credentials", "cookie"},
		func(suffix string) bool { return strings.HasSuffix(key, suffix) })
}
