package proxy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	firstBackOff = 250 * time.Millisecond
	lastBackOff  = 30 * time.Second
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
	Down     State = "down" // it will be tried again
	GivenUp  State = "given up"
)

// Status is a server's condition at one moment.
type Status struct {
	State     State
	Catalogue Catalogue
	Problems  []Problem // the latest last
}

// A Problem is something that went wrong, without secrets.
type Problem struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// A Server is a connection that mends itself.
type Server struct {
	Spec

	pool     *Pool
	redactor redact.Redactor
	tried    chan struct{} // closed after the first attempt to connect
	stale    chan struct{} // a list has changed
	calls    sync.Map      // from a progress token to what hears of it

	mu         sync.Mutex
	status     Status
	session    *mcp.ClientSession
	changed    chan struct{} // closed and replaced when the state changes
	subscribed map[string]bool
}

func newServer(spec Spec, pool *Pool) *Server {
	s := &Server{
		Spec: spec, pool: pool, redactor: redact.New(spec.secrets...), status: Status{State: Starting}, subscribed: map[string]bool{},
		tried: make(chan struct{}), stale: make(chan struct{}, 1), changed: make(chan struct{}),
	}
	if s.Disabled {
		s.status.State = Disabled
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
	case status.State == Running:
		return nil
	case len(status.Problems) == 0:
		return fmt.Errorf("the server %s is %s", s.Name, status.State)
	default:
		return fmt.Errorf("the server %s is %s: %s", s.Name, status.State, status.Problems[len(status.Problems)-1].Text)
	}
}

func (s *Server) note(problem error) {
	text := tool.Abbreviate(s.redactor.Text(problem.Error()), 1000)
	s.pool.options.Log.Warn(text, "server", s.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := slices.DeleteFunc(slices.Clone(s.status.Problems), func(p Problem) bool { return p.Text == text })
	earlier = append(earlier, Problem{time.Now(), text})
	s.status.Problems = earlier[max(0, len(earlier)-keptProblems):]
}

func (s *Server) enter(state State, session *mcp.ClientSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.State, s.session = state, session
	close(s.changed)
	s.changed = make(chan struct{})
}

// connected returns the session, waiting briefly for one that is being made again.
func (s *Server) connected(ctx context.Context) (*mcp.ClientSession, error) {
	ctx, cancel := context.WithTimeout(ctx, restartWait)
	defer cancel()
	for {
		s.mu.Lock()
		session, state, changed := s.session, s.status.State, s.changed
		s.mu.Unlock()
		if session != nil {
			return session, nil
		}
		if err := s.Err(); err != nil && (state == GivenUp || state == Disabled || ctx.Err() != nil) {
			return nil, fmt.Errorf("nothing was done, because %w", err)
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (s *Server) supervise(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(s.tried) })
	defer tried()
	defer s.enter(GivenUp, nil)
	if len(s.Ignored) > 0 {
		s.note(fmt.Errorf("these keys of its entry have no effect: %s", strings.Join(s.Ignored, ", ")))
	}
	for failures, version := 0, lastWithHandshake; ; failures++ {
		began := time.Now()
		err := s.run(ctx, version, tried)
		if errors.Is(err, errNoHandshake) && version != "" {
			version = ""
			err = s.run(ctx, version, tried)
		}
		if ctx.Err() != nil {
			return
		}
		s.note(err)
		if time.Since(began) > steadyTime {
			failures = 0
		}
		if failures == s.MaxRetries {
			return
		}
		s.enter(Down, nil)
		tried()
		select {
		case <-time.After(min(firstBackOff<<min(failures, 10), lastBackOff)):
		case <-ctx.Done():
			return
		}
	}
}

// run makes one connection and keeps its catalogue fresh. It returns why that ended.
func (s *Server) run(ctx context.Context, version string, ready func()) (err error) {
	defer tool.Recover(s.pool.options.Log, &err)
	link, err := s.dial(ctx, version)
	if err != nil {
		return err
	}
	var probes <-chan time.Time
	if s.URL != "" {
		probes = time.Tick(probeGap)
	}
	for err = s.refresh(ctx, link.session); err == nil; {
		ready()
		select {
		case <-s.stale:
			if err := s.refresh(ctx, link.session); err != nil && ctx.Err() == nil {
				s.note(err) // the calls in flight matter more than a fresh list
			}
		case <-probes:
			err = probe(ctx, link.session)
		case <-link.ended:
			err = errors.New("the connection was lost")
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	s.enter(Down, nil)
	return link.close(err)
}
