package filelock

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAWaiterThatGivesUpLeavesTheLockFree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	holder, waiter := New(path), New(path)
	release, err := holder.Write(t.Context())
	servetest.Must(t, err)

	_, err = waiter.Try(t.Context())
	servetest.Equal(t, errors.Is(err, ErrBusy), true)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = waiter.Read(ctx)
	servetest.Equal(t, err, context.DeadlineExceeded)

	release()
	for _, lock := range []*Lock{waiter, holder} {
		release, err := lock.Write(t.Context())
		servetest.Must(t, err)
		release()
	}
}
