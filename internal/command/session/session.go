// Package session carries a folder and exported variables from one script to the next.
//
// No shell is kept running. Each script gets a new one, which reports its
// state as it exits. So a timeout, a crash or an exit cannot take the session with it.
package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// MaxSessions is how many one caller may have.
	MaxSessions = 32
	maxName     = 64
	// maxDropped is how many names of dropped sessions are remembered, to warn their next user.
	maxDropped = 1000
)

// A Session is used by one call at a time.
type Session struct {
	Name string
	Dir  string // empty until a script has reported one
	Host string // the account that it is on, for a server that reaches several
	// changes holds what scripts did to the server's environment: a value, or nil for a variable that was unset.
	// Keeping only these lets a call on a terminal and a call without one each have their own TERM.
	changes map[string]*string

	turn  chan struct{}
	users int // guarded by the Store's mu
}

// Environ returns base with the session's changes.
func (s *Session) Environ(base []string) []string {
	environ := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, changed := s.changes[name]
		return changed
	})
	for _, name := range slices.Sorted(maps.Keys(s.changes)) {
		if value := s.changes[name]; value != nil {
			environ = append(environ, name+"="+*value)
		}
	}
	return environ
}

// Unset lists the variables that scripts have removed.
func (s *Session) Unset() (names []string) {
	for name, value := range s.changes {
		if value == nil {
			names = append(names, name)
		}
	}
	return names
}

// A Store holds the sessions of each caller. The zero value is ready to use.
type Store struct {
	mu      sync.Mutex
	callers map[string]*shelf
}

type shelf struct {
	sessions []*Session // the one that was used last comes last
	dropped  []string
}

// Open returns the caller's session of that name, once no other call is using it. The caller calls release when done.
// The note tells of a session that was made, and of one that was dropped for it.
func (st *Store) Open(ctx context.Context, name string) (s *Session, note string, release func(), err error) {
	if len(name) > maxName {
		return nil, "", nil, fmt.Errorf(`"session" is a name of at most %d bytes`, maxName)
	}
	s, note, err = st.take(tool.Caller(ctx), name)
	if err != nil {
		return nil, "", nil, err
	}
	leave := func() {
		st.mu.Lock()
		defer st.mu.Unlock()
		s.users--
	}
	select {
	case s.turn <- struct{}{}:
		return s, note, func() {
			<-s.turn
			leave()
		}, nil
	case <-ctx.Done():
		leave()
		return nil, "", nil, fmt.Errorf("session %q is still running an earlier script, so nothing was run: %w", name, context.Cause(ctx))
	}
}

func (st *Store) take(caller, name string) (s *Session, note string, err error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.callers == nil {
		st.callers = map[string]*shelf{}
	}
	if st.callers[caller] == nil {
		st.callers[caller] = &shelf{}
	}
	own := st.callers[caller]
	if i := slices.IndexFunc(own.sessions, func(s *Session) bool { return s.Name == name }); i >= 0 {
		s = own.sessions[i]
		own.sessions = slices.Delete(own.sessions, i, i+1)
	} else {
		note, err = own.makeRoom(name)
		if err != nil {
			return nil, "", err
		}
		s = &Session{Name: name, changes: map[string]*string{}, turn: make(chan struct{}, 1)}
	}
	own.sessions = append(own.sessions, s)
	s.users++
	return s, note, nil
}

func (own *shelf) makeRoom(name string) (note string, err error) {
	// A script that was written for the old folder must not run in another.
	if i := slices.Index(own.dropped, name); i >= 0 {
		own.dropped = slices.Delete(own.dropped, i, i+1)
		return "", fmt.Errorf("session %q was dropped, since only %d are kept, so nothing was run; the next call starts it afresh",
			name, MaxSessions)
	}
	note = fmt.Sprintf("Session %q is new.", name)
	if len(own.sessions) < MaxSessions {
		return note, nil
	}
	i := slices.IndexFunc(own.sessions, func(s *Session) bool { return s.users == 0 })
	if i < 0 {
		return "", fmt.Errorf("%d sessions are in use, which is the limit; wait for one, or leave \"session\" out", MaxSessions)
	}
	oldest := own.sessions[i].Name
	own.sessions = slices.Delete(own.sessions, i, i+1)
	own.dropped = append(own.dropped[max(0, len(own.dropped)-maxDropped+1):], oldest)
	return fmt.Sprintf("%s Only %d are kept, so %q, the longest unused, was dropped.", note, MaxSessions, oldest), nil
}

// Forget drops the sessions of a caller.
func (st *Store) Forget(caller string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	delete(st.callers, caller)
}
