package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{
			"name":      {"fixture_repeat", "fixture_test_multiple_content_types"},
			"arguments": {`{"text":"ab","times":9000}`, "{}"},
		},
	}, configured(t, "discovery: true\nservers: {fixture: {exclude: [crash, block, flood]}}")...)
}
