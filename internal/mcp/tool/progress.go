package tool

import (
	"context"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/background"
)

// A ProgressFunc receives the progress of one call. total is 0 when unknown.
type ProgressFunc func(done, total float64, message string)

type progressKey struct{}

// WithProgress returns a context whose Progress reports go to report.
func WithProgress(ctx context.Context, report ProgressFunc) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Progress tells the caller, if it asked, how far a call has got. It is cheap
// and safe to call often, from any goroutine.
func Progress(ctx context.Context, done, total float64, message string) {
	if report, ok := ctx.Value(progressKey{}).(ProgressFunc); ok {
		report(done, total, message)
	}
}

// Heartbeat reports a call's progress each second, towards timeout if there is one, until stop is called.
func Heartbeat(ctx context.Context, timeout time.Duration, message string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(background.Safe(func() {
		for seconds, tick := 1.0, time.Tick(time.Second); ; seconds++ {
			select {
			case <-tick:
				Progress(ctx, seconds, timeout.Seconds(), message)
			case <-ctx.Done():
				return
			}
		}
	}))
	return func() {
		cancel()
		beating.Wait()
	}
}
