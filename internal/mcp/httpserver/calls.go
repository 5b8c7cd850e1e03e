package httpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

// requestHeader is added to a POST, because headers are all that the SDK shows a handler of it.
const requestHeader = "Mcps-Request"

var errDropped = errors.New("the client has gone")

// calls limits the calls in progress, and ties each to the connection that waits for it.
type calls struct {
	limit   int64
	running atomic.Int64
	posts   sync.Map // from a requestHeader to the request's context
}

type (
	streamKey struct{}
	rightKey  struct{}
)

// noticeTime is how long a request stays open after its caller's right has ended, so that its calls can say why.
const noticeTime = time.Second

// ServeWhile serves a request for as long as right lasts. That context comes from the request's own, and names the caller.
func ServeWhile(right context.Context, protocol http.Handler, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(tool.WithCaller(context.WithValue(r.Context(), rightKey{}, right), tool.Caller(right)))
	defer cancel()
	defer context.AfterFunc(right, background.Safe(func() { time.AfterFunc(noticeTime, background.Safe(cancel)) }))()
	protocol.ServeHTTP(w, r.WithContext(ctx))
}

func newCalls(server *mcp.Server, limit int) *calls {
	c := &calls{limit: int64(limit)}
	server.AddReceivingMiddleware(c.intercept)
	return c
}

// tie makes the calls in a request end with it, until untie is called.
func (c *calls) tie(r *http.Request) (untie func()) {
	id := rand.Text()
	r.Header.Set(requestHeader, id)
	c.posts.Store(id, r.Context())
	return func() { c.posts.Delete(id) }
}

func (c *calls) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != "tools/call" && method != "resources/read" && method != "prompts/get" {
			return next(ctx, method, request)
		}
		defer c.running.Add(-1)
		if c.running.Add(1) > c.limit {
			if method == "tools/call" {
				return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Error: " + c.busy().Error()}}}, nil
			}
			return nil, c.busy()
		}
		waiter := ctx.Value(streamKey{})
		if extra := request.GetExtra(); extra != nil && waiter == nil {
			waiter, _ = c.posts.Load(extra.Header.Get(requestHeader))
		}
		connection, ok := waiter.(context.Context)
		if !ok {
			return nil, errDropped
		}
		if right, ok := connection.Value(rightKey{}).(context.Context); ok {
			connection = right
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(connection, background.Safe(func() { cancel(whyEnded(connection)) }))()
		return next(ctx, method, request)
	}
}

func whyEnded(connection context.Context) error {
	if cause := context.Cause(connection); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return errDropped
}

func (c *calls) busy() error {
	return fmt.Errorf("%d calls are in progress (MCP_HTTP_MAX_CALLS), so this one was not made; try again shortly", c.limit)
}

// await returns once no call is running and the last replies have had a moment to go out, or after the given time.
func (c *calls) await(patience time.Duration) {
	for deadline, idle := time.Now().Add(patience), false; !idle && time.Now().Before(deadline); {
		idle = c.running.Load() == 0
		time.Sleep(50 * time.Millisecond)
	}
}
