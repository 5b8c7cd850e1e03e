package proc

import (
	"context"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/tool"
)

// Heartbeat reports a call's progress each second, towards timeout if there is one, until stop is called.
func Heartbeat(ctx context.Context, timeout time.Duration, message string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(func() {
		for seconds, tick := 1.0, time.Tick(time.Second); ; seconds++ {
			select {
			case <-tick:
				tool.Progress(ctx, seconds, timeout.Seconds(), message)
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		beating.Wait()
	}
}
