package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Only: servetest.Values{"duration": {0.001, "0.02", 0, -1, 1e9, nil, "soon"}},
	})
}
