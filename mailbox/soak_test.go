package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"recipient": {"a", "b"}},
		Only:   servetest.Values{"timeout": {-1, 1}},
	}, "MAILBOX_AGENT_NAME=a", "MAILBOX_FILE_PATH=mailbox.json")
}
