package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
	// refreshGap is the least time between two readings of the lists, however often a server says that they have changed.
	refreshGap = 100 * time.Millisecond
	// expiryGap is the least time between two readings that nobody asked for, of lists that expire.
	expiryGap = 5 * time.Second
	// steadyTime is how long a server has to run for its next crash to count as a first one.
	steadyTime = time.Minute
	// restartWait is how long a call waits for a server that is down.
	restartWait  = 3 * time.Second
	keptProblems = 10
	// probeGap is how often a remote server is looked for. Unlike a child, it can go without a sign.
	probeGap = 15 * time.Second
)

// A State says whether a server can be used.
type State string

// The states.
const (
	Disabled State = "disabled"
	Starting State = "starting"
	Running  State = "running"
	OnDemand State = "on demand" // it runs once per key
	Down     State = "down"      // it will be tried again
	GivenUp  State = "given up"
)

// Status is a server's condition at one moment.
type Status struct {
	State     State
	Catalogue Catalogue
	Problems  []Problem // the latest last
	// NeedsSignIn is set while the server refuses us for lack of a token.
	NeedsSignIn bool
}

// A Problem is something that went wrong, without secrets.
type Problem struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// A Server is a connection that mends itself.
type Server struct {
	Spec

	pool    *Pool
	secrets redact.Redactor
	tried   chan struct{}           // closed after the first attempt to connect
	stale   chan struct{}           // a list has changed
	expired chan *mcp.ClientSession // the server has forgotten this session
	updates chan string             // resources that have changed
	asked   tool.OpenQuestions[*question]
	log     *stderrLog

	life context.Context //nolint:containedctx // It is the server's own, and ends when it is replaced.
	stop context.CancelFunc
	// These are set before it starts.
	began     time.Time
	neverSeen bool    // no earlier run has waited for it
	template  *Server // of an instance for one key

	mu         sync.Mutex
	status     Status
	session    *mcp.ClientSession
	changed    chan struct{}        // closed and replaced when the state or the catalogue has been set
	exchanges  map[string]*exchange // by progress token
	subscribed map[string]bool      // true while the resource is in updates
	instances  map[string]*Server   // by caller
	lastUse    time.Time
}

func newServer(spec Spec, pool *Pool) *Server {
	s := &Server{
		Spec: spec, pool: pool, secrets: pool.options.Secrets, status: Status{State: Starting},
		exchanges: map[string]*exchange{}, subscribed: map[string]bool{}, instances: map[string]*Server{}, log: &stderrLog{},
		tried: make(chan struct{}), stale: make(chan struct{}, 1), changed: make(chan struct{}),
		expired: make(chan *mcp.ClientSession, 1), updates: make(chan string, maxSubscriptions),
	}
	s.secrets.Add(spec.secrets...)
	s.life, s.stop = context.WithCancel(pool.life)
	switch {
	case s.Disabled:
		s.status.State = Disabled
		close(s.tried)
	case s.PerKey:
		s.status.State = OnDemand
		close(s.tried)
	}
	return s
}

// Status returns the server's condition.
func (s *Server) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// Err says why the server cannot be used, or is nil.
func (s *Server) Err() error {
	switch status := s.Status(); {
	case status.State == Running, status.State == OnDemand:
		return nil
	case len(status.Problems) == 0:
		return fmt.Errorf("the server %s is %s", s.Name, status.State)
	default:
		return fmt.Errorf("the server %s is %s: %s", s.Name, status.State, status.Problems[len(status.Problems)-1].Text)
	}
}

func (s *Server) note(problem error) {
	text := tool.Abbreviate(s.secrets.Text(problem.Error()), 1000)
	s.pool.options.Log.Warn(text, "server", s.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := slices.DeleteFunc(slices.Clone(s.status.Problems), func(p Problem) bool { return p.Text == text })
	earlier = append(earlier, Problem{time.Now(), text})
	s.status.NeedsSignIn = errors.Is(problem, ErrSignIn)
	s.status.Problems = earlier[max(0, len(earlier)-keptProblems):]
}

func (s *Server) enter(state State, session *mcp.ClientSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.State = state
	s.session = session
	s.status.NeedsSignIn = s.status.NeedsSignIn && state != Running
	close(s.changed)
	s.changed = make(chan struct{})
}

// connected returns a session other than ended, waiting briefly for one that is being made again.
func (s *Server) connected(ctx context.Context, ended *mcp.ClientSession) (*mcp.ClientSession, error) {
	deadline := time.Now().Add(restartWait)
	for {
		s.mu.Lock()
		session, state, changed := s.session, s.status.State, s.changed
		s.mu.Unlock()
		if session != nil && session != ended {
			return session, nil
		}
		if state == Starting {
			deadline = time.Now().Add(restartWait) // its first attempt is waited out, as the caller has a timeout
		}
		if state == GivenUp || state == Disabled || ctx.Err() != nil || time.Now().After(deadline) {
			return nil, fmt.Errorf("nothing was done, because %w", cmp.Or(s.Err(), errConnectionLost))
		}
		select {
		case <-changed:
		case <-time.After(time.Until(deadline)):
		case <-ctx.Done():
		}
	}
}

// renew asks for a new session in place of one that the server has forgotten.
func (s *Server) renew(session *mcp.ClientSession) {
	if s.URL == "" {
		return // a child that has ended is restarted anyway, after a pause
	}
	select {
	case s.expired <- session:
	default:
	}
}

func (s *Server) markStale() {
	select {
	case s.stale <- struct{}{}:
	default:
	}
}

// refreshIfExpired has the lists read again if their ttlMs has passed. The channel is closed once that is done.
func (s *Server) refreshIfExpired() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	expires := s.status.Catalogue.expires
	if s.session == nil || expires.IsZero() || time.Now().Before(expires) {
		return nil
	}
	s.markStale()
	return s.changed
}
