package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	d := startSSHD(t)
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"local_path": {"a"}},
		Only: servetest.Values{
			"script":      {"true", "exit 3", "seq 20000", "cat", "echo a >&2", "sleep 0.05 &", "printf '\\0\\377'", ""},
			"remote_path": {d.path("key.pub"), d.path("copy"), d.path("missing/a")},
			"host":        {nil}, "port": {nil}, "user": {nil}, "password": {nil}, "key_path": {nil},
		},
	}, d.env("SSH_ROOTS=.")...)
}
