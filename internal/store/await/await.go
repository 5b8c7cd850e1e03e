// Package await repeats an attempt on a shared store each time that the store
// changes, until it succeeds or time runs out.
package await

import (
	"context"
	"errors"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// recheck catches what no change announces, such as the end of a lease.
	recheck = time.Second
	// firstContact is how long a store that has not answered yet may be down: it may never have been there.
	firstContact = 5 * time.Second
)

// ErrUnavailable marks a failure that changed nothing and may pass, such as a restart of a database.
var ErrUnavailable = errors.New("is unavailable")

// A Watch calls changed whenever a store may have changed, and once when it has
// begun to watch. It returns when ctx ends.
type Watch func(ctx context.Context, changed func())

// Until calls try until it reports true, fails, or timeout has passed, which is
// no error. It waits out ErrUnavailable.
func Until(ctx context.Context, timeout time.Duration, watch Watch, try func() (bool, error)) error {
	start := time.Now()
	reached := false // the store has answered at least once
	attempt := func() (over bool, err error) {
		done, err := try()
		waited := time.Since(start)
		if err == nil {
			reached = true
			return done || waited >= timeout, nil
		}
		mayPass := errors.Is(err, ErrUnavailable) && (reached || waited < firstContact)
		return !mayPass || waited >= timeout, err
	}
	if over, err := attempt(); over {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	changes := make(chan struct{}, 1)
	background.Go(func() {
		watch(ctx, func() {
			select {
			case changes <- struct{}{}:
			default:
			}
		})
	})
	deadline := time.After(timeout - time.Since(start))
	tick := time.Tick(recheck)
	for {
		select {
		case <-changes:
		case <-deadline:
		case <-tick:
			tool.Progress(ctx, min(time.Since(start), timeout).Seconds(), timeout.Seconds(), "waiting")
		case <-ctx.Done():
		}
		// A caller that has gone must not take anything.
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if over, err := attempt(); over {
			return err
		}
	}
}

// Seconds converts a timeout argument.
func Seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
