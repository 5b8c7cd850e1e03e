// Package stdio carries MCP over a pair of streams, one message per line.
//
// It replaces the SDK's transport, which ends the session at the first bad or
// oversized line and drops the replies that are due at the end of input.
package stdio

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/system/background"
)

// A Conn is both an mcp.Transport and its one connection. The end of input
// does not close it: its owner watches Ended, waits for Idle, and then calls Close.
type Conn struct {
	client   bool
	incoming chan jsonrpc.Message
	ended    chan struct{}
	closed   chan struct{}
	end      func()
	close    func()

	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	pending map[jsonrpc.ID]*call
	idle    []chan struct{} // closed when pending becomes empty
}

// LastWordsKey is set to true in a request's _meta to get its reply even if it is cancelled, which the protocol otherwise forbids.
const LastWordsKey = "mcps/last_words"

// A call is a request that has not been answered yet.
type call struct {
	batch          *batch // nil for a request on a line of its own
	cancelled      bool
	wantsLastWords bool
}

// A batch gathers the replies to the requests of one JSON array.
type batch struct {
	due     int
	replies [][]byte
}

// New starts reading messages from in.
func New(in io.Reader, out io.Writer) *Conn { return start(in, out, false) }

// NewClient is New for the client's end. It passes over the lines that careless servers print among their messages.
func NewClient(in io.Reader, out io.Writer) *Conn { return start(in, out, true) }

func start(in io.Reader, out io.Writer, client bool) *Conn {
	c := &Conn{
		incoming: make(chan jsonrpc.Message), ended: make(chan struct{}), closed: make(chan struct{}),
		client: client, out: out, pending: map[jsonrpc.ID]*call{},
	}
	c.end = sync.OnceFunc(func() { close(c.ended) })
	c.close = sync.OnceFunc(func() { close(c.closed) })
	background.Go(func() { c.readLines(bufio.NewReaderSize(in, 64<<10)) })
	return c
}

// Ended is closed once the peer has closed the input or stopped taking output.
func (c *Conn) Ended() <-chan struct{} { return c.ended }

// Idle returns a channel that is closed once every request has its reply.
func (c *Conn) Idle() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	idle := make(chan struct{})
	c.idle = append(c.idle, idle)
	c.announceIdle()
	return idle
}

func (c *Conn) announceIdle() {
	if len(c.pending) == 0 {
		for _, idle := range c.idle {
			close(idle)
		}
		c.idle = nil
	}
}

// Connect implements mcp.Transport.
func (c *Conn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

// SessionID implements mcp.Connection.
func (c *Conn) SessionID() string { return "" }

// Close implements mcp.Connection.
func (c *Conn) Close() error {
	c.close()
	return nil
}

// Read implements mcp.Connection.
func (c *Conn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Write implements mcp.Connection.
func (c *Conn) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	// The write lock is taken first, so that a peer which reuses an id as soon
	// as it has the reply finds the id free, and Idle still follows the write.
	c.writing.Lock()
	defer c.writing.Unlock()
	if reply, ok := message.(*jsonrpc.Response); ok {
		line = c.settle(reply.ID, line)
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.announceIdle()
		}()
	}
	return c.writeLine(line)
}

// settle records a reply and returns the line to send for it, if any.
func (c *Conn) settle(id jsonrpc.ID, reply []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	request := c.pending[id]
	delete(c.pending, id)
	switch {
	case request == nil:
		return reply
	case request.cancelled && !request.wantsLastWords:
		reply = nil
	}
	if request.batch != nil {
		return request.batch.add(reply)
	}
	return reply
}

// add counts one member as done and returns the whole array after the last.
func (b *batch) add(reply []byte) []byte {
	if reply != nil {
		b.replies = append(b.replies, reply)
	}
	b.due--
	if b.due > 0 || len(b.replies) == 0 {
		return nil
	}
	return append(append([]byte("["), bytes.Join(b.replies, []byte(","))...), ']')
}

func (c *Conn) writeLine(line []byte) error {
	if line == nil {
		return nil
	}
	_, err := c.out.Write(append(line, '\n'))
	if err != nil {
		c.end()
	}
	return err
}

// refusal is the reply to a message that never reaches the server.
func refusal(id json.RawMessage, code int64, message string) []byte {
	line, _ := json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}})
	return line
}
