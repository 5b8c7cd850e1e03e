// Package background runs work on other goroutines so that a panic there cannot end the server.
// Where somebody waits for the work, the panic is handed to them. Otherwise it is logged.
package background

import (
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// Go runs work that nobody waits for.
func Go(work func()) { go Safe(work)() }

// Safe returns work that logs its panic, for a timer or a sync.WaitGroup to run.
func Safe(work func()) func() {
	return func() {
		defer func() {
			if cause := recover(); cause != nil {
				fmt.Fprintf(os.Stderr, "panic in background work: %s\n%s", withoutValues(cause), debug.Stack())
			}
		}()
		work()
	}
}

// withoutValues words a panic where secrets cannot be hidden. The runtime's own messages hold none.
func withoutValues(cause any) string {
	if err, ok := cause.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a %T", cause)
}

// A handedPanic keeps the stack of the goroutine on which it began.
type handedPanic struct {
	cause any
	stack []byte
}

// Try runs work now. The function that it returns gives the result, or panics as work did, on the goroutine that calls it.
func Try[T any](work func() T) (result func() T) {
	defer func() {
		if cause := recover(); cause != nil {
			handed := withStack(cause)
			result = func() T { panic(handed) }
		}
	}()
	value := work()
	return func() T { return value }
}

func withStack(cause any) handedPanic {
	if handed, ok := cause.(handedPanic); ok {
		return handed
	}
	return handedPanic{cause, debug.Stack()}
}

// Workers is a sync.WaitGroup for the parts of one job, which must not pass for done when a part has panicked.
type Workers struct {
	group    sync.WaitGroup
	once     sync.Once
	panicked *handedPanic
}

// Go starts a worker.
func (w *Workers) Go(work func()) {
	w.group.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				w.once.Do(func() { w.panicked = new(withStack(cause)) })
			}
		}()
		work()
	})
}

// Wait returns when all have ended, and panics if one has.
func (w *Workers) Wait() {
	w.group.Wait()
	if w.panicked != nil {
		panic(*w.panicked)
	}
}

// Recover is deferred to turn a panic into *err, and logs its stack.
func Recover(log *slog.Logger, err *error) {
	if cause := recover(); cause != nil {
		handed := withStack(cause)
		log.Error("panic", "cause", fmt.Sprint(handed.cause), "stack", string(handed.stack))
		*err = fmt.Errorf("internal error: %v; this is a bug in the server, and the work may be partly done", handed.cause)
	}
}
