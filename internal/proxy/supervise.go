package proxy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/backoff"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/system/background"
)

var errConnectionLost = errors.New("the connection was lost")

// ErrSignIn is wrapped by the error of a server that wants a token which we lack.
var ErrSignIn = errors.New("it needs a sign-in")

// ErrNoRenewal is wrapped by the error of a request that was not sent, for lack of a fresh token.
var ErrNoRenewal = errors.New("its token cannot be renewed just now")

// Start connects in the background, and keeps the server running until it is stopped. Only its first call counts.
func (s *Server) Start() {
	s.starting.Do(func() {
		s.began = time.Now()
		s.Touch()
		if s.Disabled || s.hooks.Route != nil || s.life.Err() != nil {
			return
		}
		s.pool.running.Go(background.Safe(func() { s.supervise(s.life) }))
		if s.hooks.Updated != nil {
			background.Go(func() { s.announceUpdates(s.life) }) // not waited for, as a client that does not read can hold it up
		}
	})
}

// Stop ends the server now, with its calls.
func (s *Server) Stop() { s.stop() }

// Await starts the server, and returns once it has connected or failed, or has been running for timeout.
func (s *Server) Await(ctx context.Context, timeout time.Duration) {
	s.Start()
	select {
	case <-s.tried:
	case <-time.After(time.Until(s.began.Add(timeout))):
	case <-ctx.Done():
	}
}

// Touch counts as a use, for IdleFor.
func (s *Server) Touch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastUse = time.Now()
}

// IdleFor is how long no request has been in progress.
func (s *Server) IdleFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.exchanges) > 0 {
		return 0
	}
	return time.Since(s.lastUse)
}

// supervise keeps the server connected until ctx ends.
func (s *Server) supervise(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(s.tried) })
	defer tried()
	defer s.enter(GivenUp, nil)
	if len(s.Ignored) > 0 {
		s.note(fmt.Errorf("these keys of its entry have no effect: %s", strings.Join(s.Ignored, ", ")))
	}
	// The older era is tried first, because some older servers crash on the newer era's opening request.
	version := serve.LastWithHandshake
	for failures := 0; ; {
		began := time.Now()
		err := s.run(ctx, version, tried)
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, errNoHandshake) && version != "":
			version = ""
			continue
		case errors.Is(err, errExpired):
			continue
		case time.Since(began) > steadyTime:
			failures = 0
		}
		s.note(err)
		if failures == s.MaxRetries {
			return
		}
		failures++
		s.enter(Down, nil)
		tried()
		select {
		case <-time.After(backoff.Policy{First: firstPause, Longest: longestPause}.Pause(failures)):
		case <-ctx.Done():
			return
		}
	}
}

// errExpired ends a connection that is to be made again at once, and is no failure.
var errExpired = errors.New("the session has expired")

// run makes one connection and keeps its catalogue fresh. It returns why that ended.
func (s *Server) run(ctx context.Context, version string, ready func()) (err error) {
	defer background.Recover(s.pool.options.Log, &err)
	link, err := s.dial(ctx, version)
	if err != nil {
		return err
	}
	err = s.refresh(ctx, link.session)
	if err == nil {
		ready()
		err = s.watch(ctx, link)
	}
	s.enter(Down, nil)
	return link.close(err)
}

func (s *Server) watch(ctx context.Context, link *link) error {
	var probes <-chan time.Time
	if s.URL != "" {
		probes = time.Tick(probeGap)
	}
	for {
		var expiry <-chan time.Time
		if expires := s.Status().Catalogue.expires; !expires.IsZero() {
			expiry = time.After(max(time.Until(expires), expiryGap))
		}
		select {
		case <-expiry:
			s.markStale()
		case <-s.stale:
			err := s.refresh(ctx, link.session)
			if errors.Is(err, errSessionGone) {
				return errExpired
			}
			if err != nil && ctx.Err() == nil {
				s.note(err) // the calls in flight matter more than a fresh list
			}
			time.Sleep(refreshGap)
		case <-probes:
			if err := probe(ctx, link.session); err != nil {
				return err
			}
		case session := <-s.expired:
			if session == link.session {
				return errExpired
			}
		case <-link.ended:
			return errConnectionLost
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
