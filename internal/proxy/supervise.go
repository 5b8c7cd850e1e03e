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
	"github.com/mcps/mcps/internal/mcp/tool"
)

var errConnectionLost = errors.New("the connection was lost")

// ErrSignIn is wrapped by the error of a server that wants a token which we lack.
var ErrSignIn = errors.New("it needs a sign-in")

func (s *Server) start() {
	s.began = time.Now()
	switch {
	case s.Disabled || s.life.Err() != nil:
	case s.PerKey:
		s.pool.running.Go(func() { s.stopIdleInstances(s.life) })
	default:
		s.pool.running.Go(func() { s.supervise(s.life) })
		if s.pool.options.Updated != nil {
			go s.announceUpdates(s.life) // not waited for, as a client that does not read can hold it up
		}
	}
}

// retire stops a server that is no longer offered, once its calls have ended.
func (s *Server) retire() {
	defer s.stop()
	// A call that has just found its tool may not have reached the server yet.
	const quietTime = 500 * time.Millisecond
	s.touch()
	for deadline := time.Now().Add(drainTime); s.idleFor() < quietTime && time.Now().Before(deadline); {
		select {
		case <-time.After(quietTime / 5):
		case <-s.life.Done():
			return
		}
	}
}

// supervise keeps the server connected until ctx ends.
func (s *Server) supervise(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(s.tried) })
	defer tried()
	defer s.enter(GivenUp, nil)
	if len(s.Ignored) > 0 {
		s.note(fmt.Errorf("these keys of its entry have no effect: %s", strings.Join(s.Ignored, ", ")))
	}
	if s.neverSeen && s.template == nil {
		s.remember(nil)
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
	defer tool.Recover(s.pool.options.Log, &err)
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
