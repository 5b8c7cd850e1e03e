package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/config"
	"github.com/mcps/mcps/internal/text/clip"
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
	OnDemand State = "on demand" // others take its calls, through Hooks.Route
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
	// Stderr is the last that a child printed before it.
	Stderr string `json:"-"`
}

// WithStderr words all of the problem.
func (p Problem) WithStderr() string {
	if p.Stderr == "" {
		return p.Text
	}
	return p.Text + "; its stderr ends: " + p.Stderr
}

// Hooks let the owner of a server follow it and steer it. Each may be nil.
type Hooks struct {
	// Listed is called when what the server offers has changed.
	Listed func(*Listing)
	// Updated is called when a resource that was subscribed to has changed.
	Updated func(uri string)
	// Stderr gets each line that a child prints, without secrets.
	Stderr func(line string)
	// Sign wraps the requests to a remote server, to add its token.
	Sign func(http.RoundTripper) http.RoundTripper
	// Route returns the server that takes a caller's requests. A server that has it never connects itself.
	Route func(caller string) (*Server, error)
}

// A Server is a connection that mends itself.
type Server struct {
	config.Spec

	pool    *Pool
	secrets redact.Redactor
	tried   chan struct{}           // closed after the first attempt to connect
	stale   chan struct{}           // a list has changed
	expired chan *mcp.ClientSession // the server has forgotten this session
	updates chan string             // resources that have changed
	asked   tool.OpenQuestions[*question]
	hooks   Hooks

	life     context.Context //nolint:containedctx // It is the server's own, and ends when it is replaced.
	stop     context.CancelFunc
	starting sync.Once
	began    time.Time // set by Start

	mu         sync.Mutex
	status     Status
	session    *mcp.ClientSession
	changed    chan struct{}        // closed and replaced when the state or the catalogue has been set
	exchanges  map[string]*exchange // by progress token
	subscribed map[string]bool      // true while the resource is in updates
	lastUse    time.Time
}

// NewServer returns a server that has not been started, and that ends with the pool. It is not on offer.
func (p *Pool) NewServer(spec config.Spec, hooks Hooks) *Server {
	s := &Server{
		Spec: spec, pool: p, hooks: hooks, secrets: p.options.Secrets, status: Status{State: Starting},
		exchanges: map[string]*exchange{}, subscribed: map[string]bool{},
		tried: make(chan struct{}), stale: make(chan struct{}, 1), changed: make(chan struct{}),
		expired: make(chan *mcp.ClientSession, 1), updates: make(chan string, maxSubscriptions),
	}
	s.secrets.Add(spec.Secrets...)
	s.life, s.stop = context.WithCancel(p.life)
	switch {
	case s.Disabled:
		s.status.State = Disabled
		close(s.tried)
	case hooks.Route != nil:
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

// For returns the server that takes a caller's requests.
func (s *Server) For(caller string) (*Server, error) {
	if s.hooks.Route == nil || s.Disabled {
		return s, nil
	}
	return s.hooks.Route(caller)
}

// Usable reports whether the server can take a call now.
func (s *Server) Usable() bool {
	state := s.Status().State
	return state == Running || state == OnDemand
}

// ErrFor says why the server cannot be used, or is nil. A child's stderr is only for a user who runs all this themselves.
func (s *Server) ErrFor(ctx context.Context) error {
	status := s.Status()
	switch {
	case status.State == Running, status.State == OnDemand:
		return nil
	case len(status.Problems) == 0:
		return fmt.Errorf("the server %s is %s", s.Name, status.State)
	}
	last := status.Problems[len(status.Problems)-1]
	if tool.Caller(ctx) != "" {
		last.Stderr = ""
	}
	return fmt.Errorf("the server %s is %s: %s", s.Name, status.State, last.WithStderr())
}

func (s *Server) note(problem error) {
	noted := Problem{Time: time.Now(), Text: clip.Abbreviate(s.secrets.Text(problem.Error()), 1000)}
	if child, ok := errors.AsType[childError](problem); ok {
		noted.Stderr = s.secrets.Text(child.stderr)
	}
	s.pool.options.Log.Warn(noted.WithStderr(), "server", s.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := slices.DeleteFunc(slices.Clone(s.status.Problems), func(p Problem) bool { return p.Text == noted.Text })
	earlier = append(earlier, noted)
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
			return nil, fmt.Errorf("nothing was done, because %w", cmp.Or(s.ErrFor(ctx), errConnectionLost))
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
