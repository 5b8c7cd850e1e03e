package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{
		Likely: servetest.Values{
			"domain":    {"light"},
			"service":   {"turn_on", "turn_off"},
			"entity_id": {"light.desk", "all"},
			"keyword":   {"kitchen"},
		},
	}, append(env(newFake(t, 100).URL), "HA_DENY=lock.*")...)
}
