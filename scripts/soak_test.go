package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{}, `SCRIPTS=[{"name": "say", "description": "d", "command": "echo"},
{"name": "typed", "description": "d", "content": "cat",
 "parameters": {"text": {"type": "string"}, "n": {"type": "integer"}, "list": {"type": "array"}}}]`)
}
