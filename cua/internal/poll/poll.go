// Package poll waits for what another program does.
package poll

import (
	"context"
	"time"
)

const interval = 25 * time.Millisecond

// Until reports whether holds came true before the timeout or the context ran out.
func Until(ctx context.Context, timeout time.Duration, holds func() bool) bool {
	deadline := time.Now().Add(timeout)
	for !holds() {
		if time.Now().After(deadline) {
			return false
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(interval):
		}
	}
	return true
}
