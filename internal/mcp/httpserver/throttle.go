package httpserver

import (
	"context"
	"errors"
	"maps"
	"net/netip"
	"sync"
	"time"
)

const (
	freeFailures = 5
	guessGap     = time.Second
	longestWait  = 10 * time.Second
	forgetTime   = 10 * time.Minute
	// maxSources bounds the memory. Beyond it, newcomers share one record.
	maxSources = 10_000
)

var errTooManyGuesses = errors.New("too many wrong tokens have come from this address; try again later")

// A throttle spaces out the guesses from an address that keeps failing. What
// has been right from there before is not held up, so a guesser behind the
// same proxy does not lock the others out.
type throttle struct {
	mu      sync.Mutex
	sources map[netip.Prefix]*source
}

type source struct {
	// checking lets one guess be judged at a time, so that a burst cannot outrun the count.
	checking   sync.Mutex
	failures   int
	seen, next time.Time
	accepted   map[digest]bool
}

// try runs check once the address's turn has come.
func (t *throttle) try(ctx context.Context, address string, secret digest, check func() bool) (bool, error) {
	s, trusted := t.find(address, secret)
	if trusted {
		return check(), nil
	}
	s.checking.Lock()
	if wait := t.reserve(s, secret); wait > 0 {
		s.checking.Unlock()
		if wait > longestWait {
			return false, errTooManyGuesses
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return false, ctx.Err()
		}
		s.checking.Lock()
	}
	defer s.checking.Unlock()
	ok := check()
	t.mu.Lock()
	defer t.mu.Unlock()
	if ok {
		s.accepted[secret] = true
	} else {
		s.failures++
		s.seen = time.Now()
	}
	return ok, nil
}

func (t *throttle) find(address string, secret digest) (s *source, trusted bool) {
	peer, _ := netip.ParseAddrPort(address) // those on a socket have none, and count as one
	ip := peer.Addr().Unmap()
	network, _ := ip.Prefix(min(ip.BitLen(), 64)) // one IPv6 host commands a whole /64
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sources[network] == nil && len(t.sources) >= maxSources {
		maps.DeleteFunc(t.sources, func(_ netip.Prefix, s *source) bool { return time.Since(s.seen) > forgetTime })
		if len(t.sources) >= maxSources {
			network = netip.Prefix{}
		}
	}
	if t.sources == nil {
		t.sources = map[netip.Prefix]*source{}
	}
	if t.sources[network] == nil {
		t.sources[network] = &source{accepted: map[digest]bool{}}
	}
	return t.sources[network], t.sources[network].accepted[secret]
}

// reserve returns how long the next guess has to wait, and books its turn unless that is too long.
func (t *throttle) reserve(s *source, secret digest) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(s.seen) > forgetTime {
		s.failures = 0
	}
	if s.failures < freeFailures || s.accepted[secret] {
		return 0
	}
	wait := max(time.Until(s.next), 0) + guessGap
	if wait <= longestWait {
		s.next = time.Now().Add(wait)
	}
	return wait
}
