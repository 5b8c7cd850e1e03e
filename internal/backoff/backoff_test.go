package backoff_test

import (
	"testing"
	"time"

	"github.com/mcps/mcps/internal/backoff"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestPausesDoubleUpToTheLongest(t *testing.T) {
	policy := backoff.Policy{First: time.Second, Longest: 5 * time.Second}
	for failures, want := range map[int]float64{1: 1, 2: 2, 3: 4, 4: 5, 1_000_000: 5} {
		servetest.Equal(t, policy.Pause(failures).Seconds(), want)
	}
}
