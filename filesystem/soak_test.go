package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{
			"path": {".", "a", "b", "a/b.txt"}, "content": {"a\nb\n", "a\r\n"},
			"old": {"a"}, "new": {"b\n"}, "pat": {"a", "**"}, "source": {"a", "b"}, "paths": {"a", "b"},
			"patch": {"*** Add File: a\n+a", "*** Update File: a\n*** Move to: b\n-a\n+b", "*** Delete File: b"},
		},
	}, "FILESYSTEM_ROOTS=.")
}
