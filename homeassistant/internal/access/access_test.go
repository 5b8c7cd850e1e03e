package access

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestADeniedIDIsFoundHoweverItIsWritten(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		id := rapid.StringMatching(`[a-z_]{1,8}\.[a-z0-9_]{1,8}`).Draw(t, "id")
		domain, _, _ := strings.Cut(id, ".")
		var deny Pattern
		typed := rapid.SampledFrom([]string{id, domain, domain + ".*", "*" + id[1:], "?" + id[1:]}).Draw(t, "pattern")
		if err := deny.UnmarshalText([]byte(strings.ToUpper(typed))); err != nil {
			t.Fatal(err)
		}
		text := rapid.SampledFrom([]string{"", " ", "a.b,", "states.", "('"}).Draw(t, "before") + strings.ToUpper(id) +
			rapid.SampledFrom([]string{"", "\n", ", c.d", ".state", "')"}).Draw(t, "after")
		if (Policy{Allow: []Pattern{"*"}, Deny: []Pattern{deny}}).Permits(id) || !slices.Contains(Mentions(text), id) {
			t.Fatalf("%q slips past %q", text, deny)
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add("lock.*")
	f.Add("lock.[a")
	f.Fuzz(func(t *testing.T, text string) {
		var p Pattern
		if p.UnmarshalText([]byte(text)) == nil && !p.Matches(strings.NewReplacer("*", "xy", "?", "z").Replace(string(p))) {
			t.Errorf("%q is accepted but matches nothing", text)
		}
	})
}
