package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/system/background"
)

// A recording is what happened to one request on the wire.
//
// The SDK decodes a reply into maps and its own types. That loses the order of
// keys and the fields that it does not know, and it cannot tell a server's error
// from its own. So the transports below note each reply as it passes.
type recording struct {
	mu sync.Mutex
	// delivered is set once the server may have acted on the request.
	delivered bool
	// sessionGone is set when the server refused the request because it no longer knows the session.
	sessionGone bool
	reply       *jsonrpc.Response
	// questions are the server's own requests that came in the same HTTP stream.
	questions []jsonrpc.ID
}

type recordingKey struct{}

func (r *recording) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, recordingKey{}, r)
}

func recordingOf(ctx context.Context) *recording {
	r, _ := ctx.Value(recordingKey{}).(*recording)
	return r
}

func (r *recording) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// answer returns the server's result or its error. Both are nil if it has not replied.
func (r *recording) answer() ([]byte, *jsonrpc.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reply == nil {
		return nil, nil
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](r.reply.Error)
	return r.reply.Result, refusal
}

func (r *recording) fate() (delivered, sessionGone bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.delivered, r.sessionGone
}

func (r *recording) carried(question jsonrpc.ID) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.questions, question)
}

// observe notes a message in the request's own HTTP response.
func (r *recording) observe(data []byte) {
	message, _ := jsonrpc.DecodeMessage(data) // the SDK reports what is malformed
	r.update(func() {
		switch message := message.(type) {
		case *jsonrpc.Response:
			r.reply = message
		case *jsonrpc.Request:
			if message.IsCall() {
				r.questions = append(r.questions, message.ID)
			}
		}
	})
}

// recordedTransport records on a transport that is one stream of messages: stdio, or the older SSE.
type recordedTransport struct{ mcp.Transport }

func (t recordedTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &recordedConn{Connection: conn}, nil
}

type recordedConn struct {
	mcp.Connection
	waiting sync.Map // from a request's id to its waitingRequest
}

type waitingRequest struct {
	*recording
	method string
}

func (c *recordedConn) Write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	r := recordingOf(ctx)
	if r == nil || request == nil || !request.IsCall() {
		return c.Connection.Write(ctx, message)
	}
	c.waiting.Store(request.ID, waitingRequest{r, request.Method})
	context.AfterFunc(ctx, background.Safe(func() {
		if _, unanswered := c.waiting.Load(request.ID); unanswered {
			time.AfterFunc(lastWordsTime, background.Safe(func() { c.waiting.Delete(request.ID) }))
		}
	}))
	r.update(func() {
		r.delivered = true
		r.reply = nil
	})
	return c.Connection.Write(ctx, message)
}

func (c *recordedConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	reply, ok := message.(*jsonrpc.Response)
	if !ok {
		return message, err
	}
	stored, _ := c.waiting.LoadAndDelete(reply.ID)
	request, ok := stored.(waitingRequest)
	if !ok {
		return message, err
	}
	request.update(func() { request.reply = reply })
	if request.method == "tools/call" && reply.Error == nil && !bytes.Contains(reply.Result, []byte(`"input_required"`)) {
		// Only the recording will be read, so the SDK is spared the decoding.
		return &jsonrpc.Response{ID: reply.ID, Result: []byte("{}")}, nil
	}
	return message, err
}

var errSessionGone = errors.New("it no longer knows our session")

// recordedHTTP records on Streamable HTTP. That connection cannot be wrapped, as the SDK looks for an unexported method on it.
type recordedHTTP struct{ next http.RoundTripper }

func (t recordedHTTP) RoundTrip(request *http.Request) (*http.Response, error) {
	r := recordingOf(request.Context())
	if r == nil {
		return t.next.RoundTrip(request)
	}
	r.update(func() { r.delivered = true })
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = &eventReader{ReadCloser: response.Body, observe: r.observe}
		return response, nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, stdio.MaxMessage))
	if err != nil {
		return nil, err
	}
	if isSessionGone(request, response.StatusCode, body) {
		r.update(func() {
			r.delivered = false
			r.sessionGone = true
		})
		return nil, errSessionGone
	}
	r.observe(body)
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

// isSessionGone takes the 404 of the specification, and the 400 of servers that follow the TypeScript SDK's examples.
func isSessionGone(request *http.Request, status int, body []byte) bool {
	if request.Method != http.MethodPost || request.Header.Get("Mcp-Session-Id") == "" {
		return false
	}
	return status == http.StatusNotFound || status == http.StatusBadRequest && bytes.Contains(bytes.ToLower(body), []byte("session"))
}

// An eventReader shows the data of each server-sent event to observe, before its reader gets the event's end.
// The SDK stops reading an event that is too long, which bounds the memory here.
type eventReader struct {
	io.ReadCloser
	observe    func([]byte)
	line, data []byte
}

func (e *eventReader) Read(buffer []byte) (int, error) {
	n, err := e.ReadCloser.Read(buffer)
	for part := range bytes.Lines(buffer[:n]) {
		e.line = append(e.line, part...)
		if bytes.HasSuffix(part, []byte("\n")) {
			e.endLine()
		}
	}
	if errors.Is(err, io.EOF) {
		// The last event need not end with an empty line.
		e.endLine()
		e.endLine()
	}
	return n, err
}

func (e *eventReader) endLine() {
	if data, ok := bytes.CutPrefix(e.line, []byte("data:")); ok {
		e.data = append(e.data, data...)
	}
	if len(bytes.TrimSpace(e.line)) == 0 && len(e.data) > 0 {
		e.observe(e.data)
		e.data = nil
	}
	e.line = e.line[:0]
}
