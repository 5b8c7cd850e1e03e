package httpserver

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestABurstOfGuessesIsSlowedAndOthersAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var th throttle
		right := func(address string) time.Duration {
			start := time.Now()
			if ok, err := th.try(t.Context(), address, digestOf("right"), func() bool { return true }); !ok || err != nil {
				t.Errorf("the right token from %s: %v", address, err)
			}
			return time.Since(start)
		}
		right("192.0.2.1:1")
		var judged, refused atomic.Int32
		var guessers sync.WaitGroup
		for i := range 100 {
			guessers.Go(func() {
				_, err := th.try(
					t.Context(),
					fmt.Sprint("192.0.2.1:", i),
					digestOf(fmt.Sprint(i)),
					func() bool { judged.Add(1); return false },
				)
				if errors.Is(err, errTooManyGuesses) {
					refused.Add(1)
				}
			})
		}
		synctest.Wait()
		if judged.Load() != freeFailures || refused.Load() != 85 || right("192.0.2.1:2")+right("192.0.2.2:1") != 0 {
			t.Errorf("%d judged at once, %d refused", judged.Load(), refused.Load())
		}
		guessers.Wait()
	})
}
