// Package devtools is a connection to Chromium with any number of sessions.
// Unlike chromedp's contexts it asks nothing of a page when it attaches, so it
// can hold one that opens with a dialog, has frozen or has crashed.
package devtools

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// writeTime is how long a full pipe is waited for. Only a frozen browser lets it fill.
const writeTime = 10 * time.Second

// ErrClosed is why every call fails once the browser has gone.
var ErrClosed = errors.New("the browser has crashed or was closed")

// A Conn is the connection to one browser.
type Conn struct {
	wire     chromedp.Transport
	handlers map[string]func(Session, jsonv2.Value)
	closed   chan struct{}

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]chan *cdproto.Message
}

// A Session speaks to one target. With no ID, that is the browser itself.
type Session struct {
	Conn *Conn
	ID   target.SessionID
}

// New returns a connection that reads nothing until Serve.
func New(from, to *os.File) *Conn { return newConn(pipe{chromedp.NewPipeConn(from, to), to}) }

// A pipe honours the deadline of a write, which chromedp's does not.
type pipe struct {
	*chromedp.PipeConn
	out *os.File
}

func (p pipe) Write(ctx context.Context, m *cdproto.Message) error {
	deadline, _ := ctx.Deadline()
	_ = p.out.SetWriteDeadline(deadline) // on a closed pipe the write fails too
	return p.PipeConn.Write(ctx, m)
}

func newConn(wire chromedp.Transport) *Conn {
	return &Conn{
		wire: wire, closed: make(chan struct{}),
		handlers: map[string]func(Session, jsonv2.Value){}, waiting: map[int64]chan *cdproto.Message{},
	}
}

// On sets the handler of an event, before Serve. Handlers run in order and must not wait for a call.
func On[E any](c *Conn, event cdp.Event[E], handle func(Session, E)) {
	c.handlers[event.Method] = func(s Session, params jsonv2.Value) {
		var e E
		if jsonv2.Unmarshal(params, &e, chromedp.DefaultUnmarshalOptions) == nil {
			handle(s, e)
		}
	}
}

// Serve reads until the browser has gone.
func (c *Conn) Serve() {
	defer close(c.closed)
	defer c.wire.Close()
	for {
		var m cdproto.Message
		if c.wire.Read(context.Background(), &m) != nil {
			return
		}
		if handle := c.handlers[string(m.Method)]; handle != nil {
			handle(Session{c, m.SessionID}, m.Params)
		} else if reply := c.forget(m.ID); reply != nil {
			reply <- &m
		}
	}
}

// Closed is closed when the browser has gone.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Close ends Serve.
func (c *Conn) Close() { c.wire.Close() }

func (c *Conn) forget(id int64) chan *cdproto.Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.waiting, id)
	return c.waiting[id]
}

func (s Session) write(method string, params any, reply chan *cdproto.Message) (int64, error) {
	data, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return 0, err
	}
	c := s.Conn
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	if reply != nil {
		c.waiting[id] = reply
	}
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), writeTime)
	defer cancel()
	if c.wire.Write(ctx, &cdproto.Message{ID: id, SessionID: s.ID, Method: cdproto.MethodType(method), Params: data}) != nil {
		return id, ErrClosed
	}
	return id, nil
}

// Send sends a command without waiting for its outcome.
func Send[P, R any](s Session, command cdp.Command[P, R], params P) {
	_, _ = s.write(command.Method, params, nil) // Closed tells of a lost browser
}

// Call sends a command and waits for its result.
func Call[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) (result R, err error) {
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	reply := make(chan *cdproto.Message, 1)
	id, err := s.write(command.Method, params, reply)
	defer s.Conn.forget(id)
	if err != nil {
		return result, err
	}
	select {
	case m := <-reply:
		if m.Error != nil {
			return result, m.Error
		}
		err = jsonv2.Unmarshal(m.Result, &result, chromedp.DefaultUnmarshalOptions)
		return result, err
	case <-s.Conn.closed:
		return result, ErrClosed
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
}

// Do is Call for a command whose result is of no interest.
func Do[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) error {
	_, err := Call(ctx, s, command, params)
	return err
}
