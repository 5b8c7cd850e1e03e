package tool

import (
	"context"
	"encoding/json"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// A Call is one request to run a tool.
type Call struct {
	Tool      Tool
	Arguments json.RawMessage
	Meta      map[string]any // the request's _meta
	// Caller is the name under which the client signed in, or "" where nobody signs in.
	Caller string
	Client Client
	// Answer is set when the call is made again because its result was a Question.
	Answer *Answer
}

// A Client is the program that made a call.
type Client struct {
	// Connection is equal for the calls of one client, and otherwise means nothing.
	Connection any
	// Forms and URLs say which kinds of question it can put to the person.
	Forms, URLs bool
}

// A Question is a result that is not final. The client asks the person, and repeats the call with an Answer.
type Question struct {
	// ID comes back in the Answer.
	ID      string
	Message string
	// Form is the JSON Schema of what to fill in. A question has that, or the URL of a page to visit.
	Form          *jsontree.Node
	URL           string
	ElicitationID string // names the visit to that URL
}

// An Answer is what the person said to a Question.
type Answer struct {
	ID      string
	Action  string // Accept, Decline or Cancel
	Content map[string]any
}

// The actions of an Answer.
const (
	Accept  = "accept"
	Decline = "decline"
	Cancel  = "cancel"
)

// A Handler answers a call.
type Handler func(context.Context, Call) Result

// A Step does one thing to every call or its result, and leaves the rest to next.
type Step func(next Handler) Handler

// Chain returns a handler that takes a call through the steps, in order, to last.
func Chain(last Handler, steps ...Step) Handler {
	if len(steps) == 0 {
		return last
	}
	return steps[0](Chain(last, steps[1:]...))
}

type callerKey struct{}

// WithCaller returns a context that carries the name under which a client signed in.
func WithCaller(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, callerKey{}, name)
}

// Caller returns that name, or "" where nobody signs in. It is how a typed handler learns Call.Caller.
func Caller(ctx context.Context) string {
	name, _ := ctx.Value(callerKey{}).(string)
	return name
}

// CallerBehind names the person for whom a proxy calls. The name lies within the proxy's own, so no client can pose as another.
func CallerBehind(proxy, person string) string {
	if proxy == "" {
		return person
	}
	return proxy + "/" + person
}

// Prepared returns the call with the arguments that will run. It does so once, however often it is asked.
func (c Call) Prepared() (Call, error) {
	if c.Tool.Prepare == nil {
		return c, nil
	}
	arguments, err := c.Tool.Prepare(c.Arguments)
	if err != nil {
		return c, err
	}
	c.Arguments = arguments
	c.Tool.Prepare = nil
	return c, nil
}
