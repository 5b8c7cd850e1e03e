package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{"id": {"a", "b", "c"}, "depends_on": {"a", "b", "c"}, "agent_name": {"a"}},
		Only:   servetest.Values{"timeout": {nil, nil, nil, -1, 1}},
	}, asAdmin, "TODO_FILE_PATH=todos.json")
}
