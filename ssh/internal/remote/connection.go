package remote

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/mcps/mcps/internal/system/background"
)

const (
	// staleTime is how long a kept connection has to open a channel before a new one is made instead.
	staleTime = 3 * time.Second
	pingTime  = 15 * time.Second
	// deadTime is how long a ping may go unanswered.
	deadTime = 2 * time.Minute
	idleTime = 10 * time.Minute
)

var (
	errStale   = errors.New("the connection does not answer")
	errRefused = errors.New("the host refused the request")
)

type connection struct {
	client *ssh.Client
	closed chan struct{}

	mu       sync.Mutex
	channels int
	lastUsed time.Time
	retired  bool // it takes no new channels, and closes after its last
}

func newConnection(client *ssh.Client) *connection {
	c := &connection{client: client, closed: make(chan struct{}), lastUsed: time.Now()}
	background.Go(func() {
		_ = client.Wait() // whoever is using it gets an error of their own
		c.retire()
		close(c.closed)
	})
	background.Go(c.keepAlive)
	return c
}

func (c *connection) keepAlive() {
	for {
		select {
		case <-c.closed:
			return
		case <-time.After(pingTime):
		}
		c.mu.Lock()
		idle := c.channels == 0 && time.Since(c.lastUsed) > idleTime
		c.mu.Unlock()
		if idle {
			c.retire()
		}
		dead := time.AfterFunc(deadTime, background.Safe(func() { c.client.Close() }))
		_, _, _ = c.client.SendRequest("keepalive@openssh.com", true, nil) // any answer will do
		dead.Stop()
	}
}

// answers reports whether the host is still there.
func (c *connection) answers() bool {
	answered := make(chan bool, 1)
	background.Go(func() {
		_, _, err := c.client.SendRequest("keepalive@openssh.com", true, nil) // any answer will do
		answered <- err == nil
	})
	select {
	case ok := <-answered:
		return ok
	case <-time.After(staleTime):
		return false
	}
}

func (c *connection) retire() {
	c.mu.Lock()
	c.retired = true
	c.mu.Unlock()
	c.count(0)
}

func (c *connection) isRetired() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.retired
}

func (c *connection) count(change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.channels += change
	c.lastUsed = time.Now()
	if c.retired && c.channels == 0 {
		background.Go(func() { c.client.Close() })
	}
}

// A Session is a channel on which nothing has been started yet.
type Session struct {
	ssh.Channel
	// Notes are about the host keys that were trusted on the way.
	Notes []string

	connection *connection
	closed     chan struct{}
	// These can be read once closed is.
	status *uint32
	signal string
}

// open opens a session, unless ctx ends first.
func (c *connection) open(ctx context.Context) (*Session, error) {
	c.count(1)
	s := &Session{connection: c, closed: make(chan struct{})}
	opened := make(chan error)
	abandoned := make(chan struct{})
	release := sync.OnceFunc(func() { c.count(-1) })
	background.Go(func() {
		defer release()
		channel, requests, err := c.client.OpenChannel("session", nil)
		s.Channel = channel
		select {
		case opened <- err:
		case <-abandoned:
			if err == nil {
				channel.Close()
			}
		}
		if err == nil {
			s.follow(requests)
		}
	})
	select {
	case err := <-opened:
		return s, err
	case <-ctx.Done():
		close(abandoned)
		release()
		return nil, context.Cause(ctx)
	}
}

func (s *Session) follow(requests <-chan *ssh.Request) {
	defer close(s.closed)
	for request := range requests {
		var status struct{ Code uint32 }
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		switch {
		case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &status) == nil:
			s.status = &status.Code
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
			s.signal = "SIG" + signal.Name
		}
		_ = request.Reply(false, nil) // the connection may have gone
	}
}

// request asks the host for something, such as to run a command, and waits for its answer unless ctx ends first.
func (s *Session) request(ctx context.Context, kind string, payload []byte) error {
	answer := make(chan error, 1)
	background.Go(func() {
		accepted, err := s.SendRequest(kind, true, payload)
		if err == nil && !accepted {
			err = errRefused
		}
		answer <- err
	})
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// stringPayload encodes the payload of a request that is one string.
func stringPayload(value string) []byte { return ssh.Marshal(struct{ Value string }{value}) }

// abandon closes the session without waiting, and the connection too if the host does not confirm that.
func (s *Session) abandon() {
	background.Go(func() { s.Close() })
	background.Go(func() {
		if !s.closesWithin(staleTime) {
			s.connection.retire()
		}
	})
}

func (s *Session) closesWithin(limit time.Duration) bool {
	select {
	case <-s.closed:
	case <-time.After(limit):
	}
	return s.isClosed()
}

func (s *Session) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}
