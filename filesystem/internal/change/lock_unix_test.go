//go:build unix

package change

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAStuckProcessCostsEachWaiterOneWaitAndOthersNone(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"stuck/a": "", "free/a": ""})
	synctest.Test(t, func(t *testing.T) {
		var ours, theirs Locks
		unlock, err := theirs.Lock(t.Context(), placeIn(t, dir, "stuck/a"))
		servetest.Must(t, err)
		defer unlock()

		start := time.Now()
		var waiters sync.WaitGroup
		for range 3 {
			waiters.Go(func() {
				_, err := ours.Lock(t.Context(), placeIn(t, dir, "free/a"), placeIn(t, dir, "stuck/a"))
				servetest.Contains(t, err.Error(), "locked for 30s")
			})
		}
		synctest.Wait()
		unlockFree, err := ours.Lock(t.Context(), placeIn(t, dir, "free/b"))
		servetest.Must(t, err)
		unlockFree()
		servetest.Equal(t, time.Since(start), 0)

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err = ours.Lock(ctx, placeIn(t, dir, "stuck/b"))
		servetest.Equal(t, err, context.Canceled)
		servetest.Equal(t, time.Since(start), time.Second)

		waiters.Wait()
		servetest.Equal(t, time.Since(start), patience)
	})
}

func TestChangesInsideAFolderWaitInOrderForAChangeOfIt(t *testing.T) {
	dir := servetest.Folder(t, servetest.Files{"tree/a": ""})
	synctest.Test(t, func(t *testing.T) {
		var locks Locks
		unlock, err := locks.Lock(t.Context(), placeIn(t, dir, "tree"))
		servetest.Must(t, err)
		order := make(chan int, 3)
		for i := range 3 {
			go func() {
				if unlock, err := locks.Lock(t.Context(), placeIn(t, dir, "tree/a")); err == nil {
					order <- i
					unlock()
				}
			}()
			synctest.Wait()
		}
		servetest.Equal(t, len(order), 0)
		unlock()
		servetest.Equal(t, []int{<-order, <-order, <-order}, []int{0, 1, 2})
	})
}
