package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Only: servetest.Values{
			"script":   {"true", "exit 3", "seq 20000", "cat", "echo a >&2", "sleep 0.05 &", "printf '\\0\\377'", ""},
			"timeout":  {1, 1, 1, -1},
			"terminal": {false, false, false, true},
		},
	}, "SHELL_WORKING_DIR=.", policyWith(t, "enabled: false", "scripts: {a: [echo, a]}"))
}
