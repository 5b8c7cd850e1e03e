// Package bleveindex keeps a bleve index that several processes use.
//
// bleve admits one process to an index, so processes pass it round: whoever has it
// keeps it open until another asks. It is for an index that can be made again: one
// that is damaged is emptied, and one that cannot be had is replaced by one in memory.
package bleveindex

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"

	"github.com/mcps/mcps/internal/store/filelock"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// pollTime is how often the holder looks for a process that is waiting.
	pollTime = 10 * time.Millisecond
	// idleTime is how long an index that is not used stays open.
	idleTime = 10 * time.Second
	// lockTimeout is how long a holder is waited for, which may be frozen.
	lockTimeout = 10 * time.Second
	// saveTime is how long bleve has to write out what it holds, before a handover.
	saveTime = 2 * time.Second
)

// Shared is the index in one folder.
type Shared struct {
	folder string
	// A process holds queue while it waits for turn, which is how it asks for the index.
	queue, turn *filelock.Lock

	mu   sync.Mutex
	held *Session
}

// A Session lasts from opening an index to closing it.
type Session struct {
	*Engine
	// Unstored is why the index is in memory, if it is.
	Unstored error

	folder  string
	release func()     // of the turn; nil for an index in memory
	saved   chan error // closed once the latest batch is on disk
	used    time.Time
}

// New returns the index in a folder, whose lock files go beside it. It touches nothing.
func New(folder string) *Shared {
	return &Shared{folder: folder, queue: filelock.New(folder + ".queue"), turn: filelock.New(folder + ".lock")}
}

// Close gives up the index, until it is next used.
func (x *Shared) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.closeSession()
	return nil
}

// Use calls work with the index, which no other goroutine or process has meanwhile.
func (x *Shared) Use(ctx context.Context, work func(*Session) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.held == nil {
		if err := x.acquire(ctx); err != nil {
			return err
		}
	}
	defer func() { x.held.used = time.Now() }()
	return work(x.held)
}

func (x *Shared) acquire(ctx context.Context) error {
	wait, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	s := &Session{folder: x.folder}
	leave, err := x.queue.Write(wait)
	if err == nil {
		s.release, err = x.turn.Write(wait)
		leave()
	}
	if ctx.Err() != nil && err != nil {
		return context.Cause(ctx)
	}
	s.Unstored = err
	if err == nil {
		s.Engine, err = Open(x.folder, false)
	}
	if err == nil {
		// An index that is empty because nothing in it could be loaded never saves again.
		err = s.Read(func(snapshot *scorch.IndexSnapshot) error {
			if len(snapshot.Segments()) > 0 {
				return nil
			}
			return s.CheckLatest()
		})
	}
	if err != nil {
		s.Empty()
	}
	x.held = s
	if s.release != nil {
		background.Go(func() { x.yield(s) })
	}
	return nil
}

// Empty gives the session a new Engine with nothing in it: a stored one, or else one in memory.
func (s *Session) Empty() {
	s.saved = nil
	if s.Engine != nil {
		s.Close()
	}
	if s.release != nil {
		s.Unstored = os.RemoveAll(s.folder)
		if s.Unstored == nil {
			s.Engine, s.Unstored = Open(s.folder, false)
		}
		if s.Unstored == nil {
			return
		}
		s.release()
		s.release = nil
	}
	s.Engine, _ = Open("", false) // it has no file to fail on
}

// Apply makes a batch's changes, all or none. They reach the disk a little later.
func (s *Session) Apply(batch *index.Batch) error {
	saved := make(chan error, 1)
	var once sync.Once
	batch.SetPersistedCallback(func(err error) {
		once.Do(func() {
			saved <- err
			close(saved)
		})
	})
	err := s.Batch(batch)
	if err == nil && s.release != nil {
		s.saved = saved
	}
	return err
}

// Sync waits until every batch is on disk.
func (s *Session) Sync(ctx context.Context) error {
	if s.saved == nil {
		return nil
	}
	for tick := time.Tick(pollTime); ; {
		select {
		case err := <-s.saved:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick:
			if s.failing() {
				return fmt.Errorf("the index in %s could not be saved; check that its disk has room", s.folder)
			}
		}
	}
}

// yield ends a session once it is idle or cannot be saved, or another process waits.
func (x *Shared) yield(s *Session) {
	for over := false; !over; {
		time.Sleep(pollTime)
		x.mu.Lock()
		over = x.held != s || s.release == nil
		if !over && (s.failing() || x.wanted() || time.Since(s.used) > idleTime) {
			x.closeSession()
		}
		x.mu.Unlock()
	}
}

// wanted reports whether another process waits. It makes the lock file, so it is not for an index that is closed.
func (x *Shared) wanted() bool {
	leave, err := x.queue.Try(context.Background())
	if err == nil {
		leave()
	}
	return err != nil
}

func (x *Shared) closeSession() {
	s := x.held
	x.held = nil
	if s == nil {
		return
	}
	if s.release != nil {
		defer s.release()
	}
	wait, cancel := context.WithTimeout(context.Background(), saveTime)
	defer cancel()
	_ = s.Sync(wait) // what is not saved is indexed again
	s.Close()
}
