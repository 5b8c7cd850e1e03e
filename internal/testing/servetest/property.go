package servetest

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return nil
	}
	return flag.Set("rapid.seed", "1")
})

// Property checks a property on generated cases, the same ones on every run.
// The flags -rapid.seed and -rapid.checks choose others and more.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	Must(t, fixSeed())
	rapid.Check(t, property)
}
