package background_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func failureOf(work func()) (err error) {
	defer background.Recover(slog.New(slog.DiscardHandler), &err)
	work()
	return nil
}

func TestAPanicReachesWhoeverWaits(t *testing.T) {
	var workers background.Workers
	finished := false
	workers.Go(func() { panic("in a worker") })
	workers.Go(func() { finished = true })
	servetest.Contains(t, fmt.Sprint(failureOf(workers.Wait)), "internal error: in a worker")
	servetest.Equal(t, finished, true)

	result := background.Try(func() int { panic("in a try") })
	servetest.Contains(t, fmt.Sprint(failureOf(func() { result() })), "internal error: in a try")
	servetest.Equal(t, background.Try(func() int { return 7 })(), 7)
}

func TestAPanicThatNobodyWaitsForIsContained(t *testing.T) {
	servetest.Equal(t, failureOf(background.Safe(func() { panic("unseen") })), nil)
}
