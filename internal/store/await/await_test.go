package await

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestUntil(t *testing.T) {
	const change = 1500 * time.Millisecond
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		try  func(at time.Duration) (bool, error)
		took time.Duration
		err  error
	}{
		"at once":             {func(time.Duration) (bool, error) { return true, nil }, 0, nil},
		"on a change":         {func(at time.Duration) (bool, error) { return at >= change, nil }, change, nil},
		"with no change":      {func(at time.Duration) (bool, error) { return at > change, nil }, 2 * time.Second, nil},
		"never":               {func(time.Duration) (bool, error) { return false, nil }, time.Minute, nil},
		"a failure":           {func(time.Duration) (bool, error) { return false, broken }, 0, broken},
		"a store never there": {func(time.Duration) (bool, error) { return false, ErrUnavailable }, firstContact, ErrUnavailable},
		"an outage": {func(at time.Duration) (bool, error) {
			if at > 0 && at < 20*time.Second {
				return false, ErrUnavailable
			}
			return at > 0, nil
		}, 20 * time.Second, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				watch := func(ctx context.Context, changed func()) {
					defer time.AfterFunc(change, changed).Stop()
					<-ctx.Done()
				}
				err := Until(t.Context(), time.Minute, watch, func() (bool, error) { return c.try(time.Since(start)) })
				servetest.Equal(t, err, c.err)
				servetest.Equal(t, time.Since(start), c.took)
			})
		})
	}
}
