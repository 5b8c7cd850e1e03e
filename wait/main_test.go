package main

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func TestWaitsAndReportsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := servetest.Start(t, server()), time.Now()
		servetest.Equal(t, c.OK("wait", servetest.Args{"duration": "3.5"}), `{"message":"Waited for 3.50 seconds"}`)
		servetest.Equal(t, time.Since(start), 3500*time.Millisecond)
		var seen [][2]float64
		for _, p := range c.Progress("wait") {
			seen = append(seen, [2]float64{p.Progress, p.Total})
		}
		servetest.Equal(t, seen, [][2]float64{{1, 3.5}, {2, 3.5}, {3, 3.5}})
	})
}

func TestStopsWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := servetest.Start(t, server())
		ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
		defer cancel()
		servetest.Equal(t, c.Call(ctx, "wait", servetest.Args{"duration": 3600}).IsError, true)
		time.Sleep(time.Minute)
		servetest.Equal(t, len(c.Progress("wait")), 1)
	})
}

func TestRefusesWhatIsOutOfRange(t *testing.T) {
	c := servetest.Start(t, server())
	c.Fail("wait", servetest.Args{"duration": 0}, "more than 0")
	c.Fail("wait", servetest.Args{"duration": -1}, "more than 0")
	c.Fail("wait", servetest.Args{"duration": 3601}, "at most 3600")
	c.Fail("wait", nil, `"duration" is required`)
}
