// Package servetest tests a server as its users meet it: through a real MCP
// client, on the command line, and in its README.
package servetest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
)

// Args are the arguments of a call.
type Args = map[string]any

// A Client is the SDK's client, connected to one running server.
type Client struct {
	Session *mcp.ClientSession
	// Process is the server, if Spawn started it.
	Process *os.Process

	tb       testing.TB
	version  string                                    // of the protocol; "" for the newest
	answer   func(*mcp.ElicitParams) *mcp.ElicitResult // nil for a client that cannot ask
	stop     func()
	stderr   lockedBuffer
	mu       sync.Mutex
	progress map[any][]*mcp.ProgressNotificationParams // By token, which is the name of the tool.
}

// Environ returns a test's environment: PATH, an empty home, and the given NAME=value settings.
func Environ(tb testing.TB, env ...string) []string {
	tb.Helper()
	home := tb.TempDir()
	return append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home}, env...)
}

// Start runs a server inside the test's process, with the given NAME=value
// settings, until the test ends.
func Start[Config any](tb testing.TB, s serve.Server[Config], env ...string) *Client {
	tb.Helper()
	c := &Client{tb: tb}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	p := serve.Process{Environ: Environ(tb, env...), Stdin: serverIn, Stdout: serverOut, Stderr: &c.stderr}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		s.Run(ctx, p)
		serverIn.Close()
		serverOut.Close()
	}()
	c.connect(&mcp.IOTransport{Reader: clientIn, Writer: clientOut, MaxLineLength: -1}, func() {
		cancel()
		<-ended
	})
	return c
}

// Spawn runs a server as a process of its own, for a test that kills or measures it.
func Spawn(tb testing.TB, cmd *exec.Cmd) *Client {
	tb.Helper()
	c := &Client{tb: tb}
	cmd.Stderr = &c.stderr
	c.connect(&mcp.CommandTransport{Command: cmd}, func() {})
	c.Process = cmd.Process
	return c
}

func (c *Client) connect(transport mcp.Transport, stopServer func()) {
	c.tb.Helper()
	c.progress = map[any][]*mcp.ProgressNotificationParams{}
	options := &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			c.mu.Lock()
			defer c.mu.Unlock()
			token := request.Params.ProgressToken
			c.progress[token] = append(c.progress[token], request.Params)
		},
	}
	if c.answer != nil {
		options.ElicitationHandler = func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return c.answer(request.Params), nil
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	var err error
	c.Session, err = client.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: c.version})
	if err != nil {
		stopServer()
		c.tb.Fatalf("the server did not start: %v\n%s", err, c.Stderr())
	}
	c.stop = sync.OnceFunc(func() {
		stopServer()
		c.Session.Close()
	})
	c.tb.Cleanup(c.stop)
}

// Stop ends the server and waits until it has closed.
func (c *Client) Stop() { c.stop() }

// Stderr returns what the server has logged.
func (c *Client) Stderr() string { return c.stderr.String() }

// Progress returns the notifications received so far from calls of one tool.
func (c *Client) Progress(name string) []*mcp.ProgressNotificationParams {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.progress[name]
}

// Tools returns the names of the tools on offer, sorted.
func (c *Client) Tools() []string {
	c.tb.Helper()
	list, err := c.Session.ListTools(c.tb.Context(), nil)
	if err != nil {
		c.tb.Fatal(err)
	}
	var names []string
	for _, t := range list.Tools {
		names = append(names, t.Name)
	}
	return names
}

// A Reply is the result of a call. A protocol error counts as IsError.
type Reply struct {
	Text    string
	IsError bool
	Result  *mcp.CallToolResult
}

// Description returns a tool's description as it is listed just now.
func (c *Client) Description(name string) string {
	c.tb.Helper()
	for listed, err := range c.Session.Tools(c.tb.Context(), nil) {
		Must(c.tb, err)
		if listed.Name == name {
			return listed.Description
		}
	}
	c.tb.Fatalf("there is no tool %s", name)
	return ""
}

// Call makes a call. It never fails the test, so any goroutine may use it.
func (c *Client) Call(ctx context.Context, name string, args any) Reply {
	params := &mcp.CallToolParams{Name: name, Arguments: args}
	params.SetProgressToken(name)
	result, err := c.Session.CallTool(ctx, params)
	if err != nil {
		return Reply{Text: err.Error(), IsError: true}
	}
	reply := Reply{IsError: result.IsError, Result: result}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			reply.Text += text.Text
		}
	}
	return reply
}

// OK makes a call that must succeed, and returns its text.
func (c *Client) OK(name string, args any) string {
	c.tb.Helper()
	reply := c.Call(c.tb.Context(), name, args)
	if reply.IsError {
		c.tb.Fatalf("%s failed: %.2000s", name, reply.Text)
	}
	return reply.Text
}

// Fail makes a call that must fail with a message holding each of wants, and returns its text.
func (c *Client) Fail(name string, args any, wants ...string) string {
	c.tb.Helper()
	reply := c.Call(c.tb.Context(), name, args)
	if !reply.IsError {
		c.tb.Fatalf("%s succeeded: %.2000s", name, reply.Text)
	}
	var fields struct{ Error, Message string }
	_ = json.Unmarshal([]byte(reply.Text), &fields) // a plain message has no fields
	Contains(c.tb, reply.Text+"\n"+fields.Error+fields.Message, wants...)
	return reply.Text
}

// Get makes a call that must succeed, and decodes its result.
func Get[Result any](c *Client, name string, args any) Result {
	c.tb.Helper()
	return Decode[Result](c.tb, c.OK(name, args))
}

// Decode reads the text of a reply.
func Decode[Result any](tb testing.TB, text string) Result {
	tb.Helper()
	var result Result
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		tb.Fatalf("%v in %.2000s", err, text)
	}
	return result
}

// Run runs a command line inside the test's process. It returns stdout followed by stderr, and the exit status.
func Run[Config any](tb testing.TB, s serve.Server[Config], env []string, args ...string) (string, int) {
	tb.Helper()
	var stdout, stderr lockedBuffer
	status := s.Run(tb.Context(), serve.Process{
		Args: args, Environ: Environ(tb, env...), Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
	})
	return stdout.String() + stderr.String(), status
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
