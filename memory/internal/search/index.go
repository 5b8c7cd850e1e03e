// Package search ranks entries by their words, with a bleve index derived from the journal.
//
// bleve admits one process to an index, so processes pass it round: whoever has it
// keeps it open until another asks. The index holds nothing that the journal lacks,
// so one that is damaged is rebuilt, and one that cannot be had is built in memory.
package search

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/filelock"
	"github.com/mcps/mcps/memory/internal/journal"
)

const (
	// pollTime is how often the holder looks for a process that is waiting.
	pollTime = 10 * time.Millisecond
	// idleTime is how long an index that is not used stays open.
	idleTime = 10 * time.Second
	// patience is how long a holder is waited for, which may be frozen.
	patience = 10 * time.Second
	// saveTime is how long bleve has to write out what it holds, before a handover.
	saveTime = 2 * time.Second
	// maxSegments ends the life of an index in memory.
	maxSegments = 500
)

// An Index is the search index of one journal.
type Index struct {
	folder  string
	journal *journal.Journal
	log     *slog.Logger
	// A process holds queue while it waits for turn, which is how it asks for the index.
	queue, turn *filelock.Lock

	mu      sync.Mutex
	held    *session
	scratch scratch
}

// A session is one spell of having an index open.
type session struct {
	*engine
	release func()        // of the turn; nil for an index in memory
	saved   chan struct{} // closed once the latest batch is on disk
	used    time.Time

	catalogue *journal.Catalogue
	slots     map[uint64][]*journal.Slot // by segment, then document; filled as needed
}

// New returns the index in a folder. It touches nothing.
func New(folder string, j *journal.Journal, log *slog.Logger) *Index {
	return &Index{folder: folder, journal: j, log: log, queue: filelock.New(folder + ".queue"), turn: filelock.New(folder + ".lock")}
}

// Close gives up the index.
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.letGo()
	return nil
}

// Update brings the index up to date, so that the next search need not.
func (x *Index) Update(ctx context.Context) error {
	return x.use(ctx, false, func(*session, *journal.Catalogue) error { return nil })
}

// Rebuild makes the index anew, with no trace of what was removed.
func (x *Index) Rebuild(ctx context.Context) error {
	return x.use(ctx, true, func(*session, *journal.Catalogue) error { return nil })
}

// use calls work with an index that matches the catalogue.
func (x *Index) use(ctx context.Context, afresh bool, work func(*session, *journal.Catalogue) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	// bleve merges nothing in memory, so such an index slows down, and the stored one may be free by now.
	if s := x.held; s != nil && s.release == nil && len(s.slots) > maxSegments {
		x.letGo()
	}
	if x.held == nil {
		if err := x.acquire(ctx); err != nil {
			return err
		}
	}
	// The journal is read second, so that it is never behind the index.
	return x.journal.View(ctx, func(c *journal.Catalogue) error {
		s := x.held
		defer func() { s.used = time.Now() }()
		if !afresh {
			err := s.catchUp(ctx, c)
			if err == nil {
				return work(s, c)
			}
			if ctx.Err() != nil {
				return err
			}
			x.log.Warn("rebuilding the search index", "folder", x.folder, "reason", err)
		}
		s.close()
		x.start(s, true)
		if err := s.catchUp(ctx, c); err != nil {
			return err
		}
		return work(s, c)
	})
}

func (x *Index) acquire(ctx context.Context) error {
	wait, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s := &session{used: time.Now()}
	leave, err := x.queue.Write(wait)
	if err == nil {
		s.release, err = x.turn.Write(wait)
		leave()
	}
	if ctx.Err() != nil && err != nil {
		return context.Cause(ctx)
	}
	x.start(s, false)
	if x.held = s; s.release != nil {
		go x.yield(s)
	}
	return nil
}

// start gives a session the stored index, or else a new one, or else one in memory.
func (x *Index) start(s *session, afresh bool) {
	var err error
	if s.saved, s.catalogue = nil, nil; s.release != nil {
		if !afresh {
			if s.engine, err = open(x.folder, false); err == nil {
				return
			}
		}
		if err = os.RemoveAll(x.folder); err == nil {
			if s.engine, err = open(x.folder, false); err == nil {
				return
			}
		}
		s.release()
		s.release = nil
	}
	x.log.Warn("the search index cannot be had, so this process keeps one in memory", "folder", x.folder, "reason", err)
	s.engine, _ = open("", false) // it has no file to fail on
}

// yield ends a session once it is idle or another process waits.
func (x *Index) yield(s *session) {
	for over := false; !over; {
		time.Sleep(pollTime)
		leave, wanted := x.queue.Try(context.Background())
		if wanted == nil {
			leave()
		}
		x.mu.Lock()
		over = x.held != s || s.release == nil
		if !over && (wanted != nil || time.Since(s.used) > idleTime) {
			x.letGo()
		}
		x.mu.Unlock()
	}
}

func (x *Index) letGo() {
	s := x.held
	if x.held = nil; s == nil {
		return
	}
	if s.release != nil {
		defer s.release()
		if s.saved != nil {
			select {
			case <-s.saved:
			case <-time.After(saveTime):
			}
		}
	}
	s.close()
}
