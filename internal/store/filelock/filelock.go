// Package filelock makes goroutines and processes take turns, through an
// advisory lock on a file. The system releases the lock of a process that dies.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcps/mcps/internal/system/background"
)

// Patience is how long a turn is waited for, the time behind this process's other waiters included.
const Patience = 30 * time.Second

// A Lock admits one goroutine of this process at a time, even to read.
type Lock struct {
	path    string
	guarded string // the file that is locked as well, if any
	turn    chan struct{}
}

// New returns the lock on a file, which is made when it is first needed.
func New(path string) *Lock { return &Lock{path: path, turn: make(chan struct{}, 1)} }

// Guard returns the lock for a store's file: that on <path>.lock and, on Linux, one on the file itself.
// Containers that each mount just the file have different lock files, so only the second makes them take turns.
func Guard(path string) *Lock {
	l := New(path + ".lock")
	l.guarded = path
	return l
}

// Write waits until no other process reads or writes.
func (l *Lock) Write(ctx context.Context) (release func(), err error) {
	return l.acquire(ctx, true, (*flock.Flock).Lock)
}

// Read waits until no other process writes. Where the lock file cannot be made,
// as on a read-only volume, it goes ahead without it.
func (l *Lock) Read(ctx context.Context) (release func(), err error) {
	return l.acquire(ctx, false, func(file *flock.Flock) error {
		err := file.RLock()
		for _, cannotMake := range []error{fs.ErrNotExist, fs.ErrPermission, syscall.EROFS, syscall.ENOSPC} {
			if errors.Is(err, cannotMake) {
				return nil
			}
		}
		return err
	})
}

// ErrBusy is how Try says that somebody else has the lock.
var ErrBusy = errors.New("another process has the lock")

// Try is Write, except that it does not wait for another process. It is for a lock from New.
func (l *Lock) Try(ctx context.Context) (release func(), err error) {
	return l.acquire(ctx, true, func(file *flock.Flock) error {
		if locked, err := file.TryLock(); locked || err != nil {
			return err
		}
		return ErrBusy
	})
}

func (l *Lock) acquire(ctx context.Context, exclusive bool, lock func(*flock.Flock) error) (func(), error) {
	ctx, cancel := context.WithTimeoutCause(ctx, Patience,
		fmt.Errorf("another process has held %s for %v; try again, or end that process if it is stuck", l.path, Patience))
	defer cancel()
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	// Readable by all, because the processes that share a store may be different users'.
	file := flock.New(l.path, flock.SetPermissions(0o666))
	releaseGuarded := func() {}
	release := func() {
		releaseGuarded()
		file.Close()
		<-l.turn
	}
	// Blocking in the kernel wakes at once. Polling would let busier processes starve this one.
	locked := make(chan error, 1)
	background.Go(func() {
		err := lock(file)
		if err == nil && l.guarded != "" {
			releaseGuarded, err = lockItself(l.guarded, exclusive)
		}
		locked <- err
	})
	select {
	case err := <-locked:
		if err != nil {
			release()
			return nil, fmt.Errorf("locking %s: %w", l.path, err)
		}
		return release, nil
	case <-ctx.Done():
		background.Go(func() {
			<-locked //nolint:errcheck // granted or not, it is given up
			release()
		})
		return nil, context.Cause(ctx)
	}
}
