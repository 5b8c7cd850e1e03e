// Package redact keeps secret values out of results and logs.
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// Mark stands where a secret was. It is not a phrase that documents use, so
// that finding it in the arguments of a call means that hidden text is being written back.
const Mark = "[redacted secret]"

// minLength spares ordinary text: hiding the password "pi" would mangle every "pipe".
const minLength = 6

// A Redactor hides a set of secrets, which its copies share. The zero value hides nothing.
type Redactor struct{ set *set }

type set struct {
	mu       sync.Mutex
	forms    []string
	replacer atomic.Pointer[strings.Replacer]
}

// New returns a Redactor for the secrets.
func New(secrets ...string) Redactor {
	r := Redactor{&set{}}
	r.Add(secrets...)
	return r
}

// Add hides further secrets from now on.
func (r Redactor) Add(secrets ...string) { r.Swap(nil, secrets) }

// Swap hides secrets in place of others that have stopped being valid, as a token does when it is refreshed.
func (r Redactor) Swap(invalid, secrets []string) {
	r.set.mu.Lock()
	defer r.set.mu.Unlock()
	dropped := formsOf(invalid)
	forms := slices.DeleteFunc(r.set.forms, func(form string) bool { return slices.Contains(dropped, form) })
	forms = append(forms, formsOf(secrets)...)
	if len(forms)+len(dropped) == 0 {
		return
	}
	// Longest first, so that a secret which begins with another leaves no tail.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	r.set.forms = slices.Compact(forms)
	// A mark stays whole, even where the password is "secret".
	pairs := []string{Mark, Mark}
	for _, form := range r.set.forms {
		pairs = append(pairs, form, Mark)
	}
	r.set.replacer.Store(strings.NewReplacer(pairs...))
}

// formsOf returns the secrets as they are, and as they appear in a URL or in JSON.
func formsOf(secrets []string) (forms []string) {
	for _, secret := range secrets {
		if len(secret) >= minLength {
			quoted := string(jsontree.Encode(secret))
			forms = append(forms, secret, url.QueryEscape(secret), url.PathEscape(secret), quoted[1:len(quoted)-1])
		}
	}
	return forms
}

// Active reports whether there is anything to hide.
func (r Redactor) Active() bool { return r.set != nil && r.set.replacer.Load() != nil }

// Text returns s with every secret replaced by Mark.
func (r Redactor) Text(s string) string {
	if !r.Active() {
		return s
	}
	return r.set.replacer.Load().Replace(s)
}

// Tree hides the secrets in the keys and strings of a JSON value, and reports whether it found any.
func (r Redactor) Tree(root *jsontree.Node) (found bool) {
	if !r.Active() {
		return false
	}
	hide := func(text *string) {
		if hidden := r.Text(*text); hidden != *text {
			*text = hidden
			found = true
		}
	}
	root.Each(func(n *jsontree.Node) {
		hide(&n.Key)
		if n.Kind == jsontree.String {
			hide(&n.Value)
		}
	})
	return found
}
