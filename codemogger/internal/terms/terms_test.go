package terms

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func termsOf(text string) (all []string) {
	for id := range new(Splitter).Identifiers(text) {
		all = append(all, id.Terms...)
	}
	return all
}

func TestIdentifiersAreSplitAndStemmed(t *testing.T) {
	servetest.Equal(t, termsOf("x.readHTTPHeaders(sha256, 0xdeadbeef)"), []string{
		"x", "read", "http", "header", "readhttphead", "sha256", "sha",
	})
}

func TestSpellingsOfANameAgree(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.StringMatching(`[a-z]{3,8}`), 1, 4).Draw(t, "parts")
		snake, camel := strings.Join(parts, "_"), ""
		for _, part := range parts {
			camel += strings.ToUpper(part[:1]) + part[1:]
		}
		if !slices.Equal(termsOf(snake), termsOf(camel)) || Symbol(snake) != Symbol(camel) {
			t.Fatalf("%v and %v differ", termsOf(snake), termsOf(camel))
		}
	})
}

func TestNamesInAQuery(t *testing.T) {
	for query, want := range map[string]string{
		"Where is the HTTP server closed?":        "",
		"who calls `close` or read_all on a Pool": "close read_all Pool",
		"Pool::close()":                           "Pool.close",
		"func open":                               "open",
	} {
		servetest.Equal(t, strings.Join(Parse(query).Symbols, " "), want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("how isURLSafe's 计算 x::y_z")
	f.Fuzz(func(t *testing.T, text string) {
		if q := Parse(text); len(q.Words) > maxWords || slices.Contains(q.Symbols, "") {
			t.Fatalf("%+v", q)
		}
	})
}
