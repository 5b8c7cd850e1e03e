package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{
			"collection_name": {"docs"},
			"name":            {"docs", "b"},
			"filename":        {"a.txt"},
			"entry":           {"a.txt"},
			"file_path":       {nil},
		},
	}, append(env(newFake(t, present).URL), "LOCALRECALL_UPLOAD_ROOTS=.")...)
}
