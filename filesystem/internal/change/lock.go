package change

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/backoff"
	"github.com/mcps/mcps/internal/system/roots"
)

// patience is how long a change waits for all that is in its way.
const patience = 30 * time.Second

// Locks keep related changes apart, and let the others run side by side. The zero value is ready.
//
// Within a process, changes to the same path, or to a folder and something in it,
// run in the order of their arrival. Processes take turns per folder. The folder is
// what is locked because a file is replaced, or not there yet, and a lock file would be litter.
type Locks struct {
	mu     sync.Mutex
	claims []*claim // running or waiting, oldest first
}

type claim struct {
	places   []roots.Place
	released chan struct{}
}

// Lock waits until all the places may be changed.
func (l *Locks) Lock(ctx context.Context, places ...roots.Place) (unlock func(), err error) {
	wait, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	mine := &claim{places: places, released: make(chan struct{})}
	busy := func(path string) error {
		l.release(mine)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return fmt.Errorf("another change has had %s locked for %v; try again, or end its process if that is stuck", path, patience)
	}
	for _, earlier := range l.enqueue(mine) {
		if path, overlaps := mine.overlap(earlier); overlaps {
			select {
			case <-earlier.released:
			case <-wait.Done():
				return nil, busy(path)
			}
		}
	}
	unlockFolders, lockedElsewhere := lockFolders(wait, places)
	if unlockFolders == nil {
		return nil, busy(lockedElsewhere)
	}
	return func() {
		unlockFolders()
		l.release(mine)
	}, nil
}

// lockFolders waits for the folders that hold the places. If ctx ends first, it names one that is locked elsewhere.
func lockFolders(ctx context.Context, places []roots.Place) (unlock func(), lockedElsewhere string) {
	retry := backoff.Policy{First: time.Millisecond, Longest: 16 * time.Millisecond}
	for failures := 1; ; failures++ {
		folders, lockedElsewhere := tryFolders(places)
		if lockedElsewhere == "" {
			return func() { closeAll(folders) }, ""
		}
		select {
		case <-time.After(retry.Pause(failures)):
		case <-ctx.Done():
			return nil, lockedElsewhere
		}
	}
}

// enqueue returns the claims that came before c.
func (l *Locks) enqueue(c *claim) []*claim {
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier := slices.Clone(l.claims)
	l.claims = append(l.claims, c)
	return earlier
}

func (l *Locks) release(c *claim) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.claims = slices.DeleteFunc(l.claims, func(other *claim) bool { return other == c })
	close(c.released)
}

// overlap returns a path of c that is, holds or lies in a path of other.
func (c *claim) overlap(other *claim) (path string, found bool) {
	for _, mine := range c.places {
		for _, theirs := range other.places {
			if roots.Within(mine.Path, theirs.Path) || roots.Within(theirs.Path, mine.Path) {
				return mine.Path, true
			}
		}
	}
	return "", false
}

// tryFolders locks the folders that hold the places: all of them, or else none, so
// that a change which waits for one folder keeps nobody from another.
func tryFolders(places []roots.Place) (locked []*os.File, lockedElsewhere string) {
	var seen []os.FileInfo // a folder can have two names, and would then wait for itself
	for _, place := range places {
		folder, err := place.Parent().OpenFile(os.O_RDONLY, 0)
		if err != nil {
			continue // it is yet to be made, or holds a writable file without being readable
		}
		info, err := folder.Stat()
		if err != nil || slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			folder.Close()
			continue
		}
		seen = append(seen, info)
		locked = append(locked, folder)
		if isLockedElsewhere(folder) {
			closeAll(locked)
			return nil, place.Parent().Path
		}
	}
	return locked, ""
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
