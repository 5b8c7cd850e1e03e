package search

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkFinders shows what each piece of assembly gains, on the source of net/http.
func BenchmarkFinders(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(servetest.GoEnv(b, "GOROOT"), "src", "net", "http", "*.go"))
	servetest.Must(b, err)
	var source []byte
	for _, path := range paths {
		content, err := os.ReadFile(path)
		servetest.Must(b, err)
		source = append(source, content...)
	}
	measure := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				work()
			}
		})
	}
	p := newNeedle(literal{text: "ErrUnexpectedEOF"}).pair
	for name, skip := range map[string]func([]byte, *pair) int{"pair/vectors": skip, "pair/words": skipWords} {
		measure(name, func() {
			for at := 0; at < len(source); at++ {
				at += skip(source[at:], &p)
			}
		})
	}
	for name, expression := range map[string]string{
		"alternation": "ErrShortWrite|SIGWINCH|Mutex profile|teapot", "classes": `[A-Z]{12}[0-9]{6}`, "hex": `[0-9a-f]{8}-[0-9a-f]{4}-`,
	} {
		for _, way := range []string{"sieve", "plain"} {
			pattern, err := Compile(expression, Options{})
			servetest.Must(b, err)
			if way == "plain" {
				pattern.sieve = nil
			}
			s := NewScanner(pattern)
			measure(name+"/"+way, func() {
				servetest.Must(b, s.Scan(b.Context(), bytes.NewReader(source), func(int, []byte) bool { return true }))
			})
		}
	}
}
