package ha

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/coder/websocket"

	"github.com/mcps/mcps/internal/httpclient"
)

// The codes of a CommandError that change what to do next.
const (
	Unauthorized   = "unauthorized"
	UnknownCommand = "unknown_command"
	NotFound       = "not_found"
	InvalidFormat  = "invalid_format"
)

// A CommandError is Home Assistant's refusal of a WebSocket command.
type CommandError struct {
	Code, Message string
	command       string
}

func (e *CommandError) Error() string {
	switch e.Code {
	case Unauthorized:
		return "HA_TOKEN must be an administrator's for " + e.command
	case UnknownCommand:
		return "this Home Assistant lacks " + e.command + ", so it is too old or that integration is not enabled"
	}
	return fmt.Sprintf("Home Assistant refused %s: %s", e.command, e.Message)
}

// HasCode reports whether err is a CommandError with the code.
func HasCode(err error, code string) bool {
	e, ok := errors.AsType[*CommandError](err)
	return ok && e.Code == code
}

type fields = map[string]any

// A socket is a signed-in WebSocket connection, for one command at a time.
type socket struct {
	web        *httpclient.Client
	connection *websocket.Conn
	lastID     int
	onEvent    func(json.RawMessage) // for what a subscription sends ahead of an answer
}

type message struct {
	ID     int
	Type   string
	Result json.RawMessage
	Event  json.RawMessage
	Error  *CommandError
}

// withSocket connects for the length of work.
func (c *Client) withSocket(ctx context.Context, work func(*socket) error) error {
	s, err := c.connect(ctx, c.web)
	if err != nil {
		return err
	}
	defer s.close()
	return work(s)
}

// connect returns a socket that lasts until ctx ends or the timeout of web is over.
func (c *Client) connect(ctx context.Context, web *httpclient.Client) (s *socket, err error) {
	err = c.guarded("", func() error {
		options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: web}}
		connection, _, err := websocket.Dial(ctx, c.url+"/api/websocket", options) //nolint:bodyclose // the connection owns the body
		if err != nil {
			return c.explainDial(ctx, err)
		}
		connection.SetReadLimit(-1) // the HTTP client caps what is read
		s = &socket{web: web, connection: connection}
		err = s.signIn(ctx, c.token)
		if err != nil {
			s.close()
		}
		return err
	})
	return s, err
}

func (s *socket) close() { _ = s.connection.CloseNow() }

func (c *Client) explainDial(ctx context.Context, err error) error {
	e, ok := errors.AsType[*httpclient.Error](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !ok:
		e = c.web.Unexpected("is not a WebSocket")
	case e.Kind != httpclient.NotFound && e.Kind != httpclient.Rejected:
		return e
	}
	e.Advice = "Any proxy in front of it must let WebSocket connections to /api/websocket through"
	return e
}

// ask is withSocket for one command.
func (c *Client) ask(ctx context.Context, command string, with fields, out any) error {
	return c.withSocket(ctx, func(s *socket) error { return s.ask(ctx, command, with, out) })
}

func (s *socket) signIn(ctx context.Context, token string) error {
	greeting, err := s.read(ctx)
	if err != nil {
		return err
	}
	if greeting.Type != "auth_required" {
		return s.web.Unexpected("does not ask for a token")
	}
	if err := s.write(ctx, fields{"type": "auth", "access_token": token}); err != nil {
		return err
	}
	answer, err := s.read(ctx)
	if err == nil && answer.Type != "auth_ok" {
		return s.web.Failure(httpclient.Unauthorized, "")
	}
	return err
}

// ask sends a command and decodes its result into out.
func (s *socket) ask(ctx context.Context, command string, with fields, out any) error {
	s.lastID++
	request := fields{"id": s.lastID, "type": command}
	maps.Copy(request, with)
	if err := s.write(ctx, request); err != nil {
		return err
	}
	reply, err := s.read(ctx)
	for err == nil && reply.Type == "event" && s.onEvent != nil {
		s.onEvent(reply.Event)
		reply, err = s.read(ctx)
	}
	switch {
	case err != nil:
		return err
	case reply.ID != s.lastID || reply.Result == nil && reply.Error == nil:
		return s.web.Unexpected("does not answer " + command)
	case reply.Error != nil:
		reply.Error.command = command
		return reply.Error
	}
	return s.web.Translate(json.Unmarshal(reply.Result, out))
}

func (s *socket) write(ctx context.Context, request fields) error {
	data, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return s.broken(ctx, s.connection.Write(ctx, websocket.MessageText, data))
}

func (s *socket) read(ctx context.Context) (m message, err error) {
	_, data, err := s.connection.Read(ctx)
	if err != nil {
		return m, s.broken(ctx, err)
	}
	err = json.Unmarshal(data, &m)
	return m, s.web.Translate(err)
}

// broken explains a failure of the connection, if there was one.
func (s *socket) broken(ctx context.Context, err error) error {
	if e, ok := errors.AsType[*httpclient.Error](err); ok {
		return e
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return s.web.Failure(httpclient.Outage, "the WebSocket connection was closed")
}
