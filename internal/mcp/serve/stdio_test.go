package serve_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize",` +
	`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`

func call(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

// A wire is the sample server, spoken to line by line.
type wire struct {
	t      *testing.T
	in     io.WriteCloser
	out    *bufio.Reader
	events chan string
	signal context.CancelFunc
	status chan int
}

func dial(t *testing.T) *wire {
	t.Helper()
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	w := &wire{t, in, bufio.NewReader(out), make(chan string, 10), cancel, make(chan int, 1)}
	go func() {
		w.status <- sample(w.events).Run(ctx, serve.Process{Stdin: serverIn, Stdout: serverOut, Stderr: io.Discard})
		serverOut.Close()
	}()
	t.Cleanup(func() { in.Close() })
	return w
}

func (w *wire) send(line string) {
	_, err := io.WriteString(w.in, line+"\n")
	servetest.Must(w.t, err)
}

func (w *wire) next() string {
	line, _ := w.out.ReadString('\n') // the end shows as no line
	return line
}

func (w *wire) ask(line string, wants ...string) {
	w.t.Helper()
	w.send(line)
	servetest.Contains(w.t, w.next(), wants...)
}

func TestNothingThatAClientSendsEndsTheServer(t *testing.T) {
	w := dial(t)
	w.ask(`{"jsonrpc":"2.0","id":1,"method":"no/such"}`, `"id":1`, `"error"`)
	w.ask(initialize, `"protocolVersion":"2025-06-18"`)
	for sent, want := range map[string]string{
		"not json":                              `"id":null,"error":{"code":-32700`,
		`{"jsonrpc":"2.0","id":7,"method"`:      `"id":7,"error":{"code":-32700`,
		`{"hello":1}`:                           `"code":-32600`,
		"[]":                                    `"code":-32600`,
		initialize:                              `"serverInfo"`,
		call(2, "echo", `{"text":"a"}`) + " \r": `{"text":"a"}`,
		call(3, "echo", "null"):                 `is required`,
		call(4, "echo", strings.Repeat("[", 2000)+strings.Repeat("]", 2000)):    `"id":4`,
		call(5, "echo", `{"text":"`+strings.Repeat("x", stdio.MaxMessage)+`"}`): `"id":5,"error":{"code":-32600,"message":"the message is over`,
		call(6, "crash", "{}"): "internal error: a bug",
		call(8, "ecko", "{}"):  `"code":-32602`,
		"[" + call(9, "echo", `{"text":"b"}`) + `,{"jsonrpc":"2.0","method":"x/y"},5]`: `[{"jsonrpc"`,
	} {
		w.ask(sent, want)
		w.ask(`{"jsonrpc":"2.0","id":"p","method":"ping"}`, `"id":"p","result":{}`)
	}
}

func TestAMessageOverTheSDKsOwnLimitIsServed(t *testing.T) {
	w := dial(t)
	w.ask(initialize)
	w.ask(call(1, "echo", `{"text":"hi"`+strings.Repeat(" ", 17<<20)+`}`), `{"text":"hi"}`)
}

func TestBothErasAreServedEvenOnOneConnection(t *testing.T) {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
		`"io.modelcontextprotocol/clientInfo":{"name":"t","version":"1"}}`
	w := dial(t)
	w.ask(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{`+meta+`}}`, "2026-07-28", "2024-11-05")
	w.ask(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"text":"new"},`+meta+`}}`, `{\"text\":\"new\"}`)
	w.send(initialize)
	reply := w.next()
	servetest.Contains(t, reply, `"protocolVersion":"2025-06-18"`)
	servetest.Lacks(t, reply, "logging")
	w.ask(call(3, "say", `{"text":"old"}`), `{"text":"old"}`)
}

func TestAtTheEndOfInputShortCallsFinishAndLongOnesAreCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := dial(t)
		w.ask(initialize)
		w.send(call(1, "sleep", `{"seconds":1}`))
		w.send(call(2, "sleep", `{"seconds":99}`))
		w.in.Close()
		servetest.Contains(t, w.next(), `"id":1`, "slept")
		servetest.Contains(t, w.next(), `"id":2`, "shutting down")
		servetest.Equal(t, <-w.status, 0)
		servetest.Equal(t, []string{<-w.events, <-w.events, <-w.events, <-w.events}, []string{"sleeping", "sleeping", "cancelled", "closed"})
	})
}

func TestASignalCancelsCallsAndCloses(t *testing.T) {
	w := dial(t)
	w.ask(initialize)
	w.send(call(1, "sleep", `{"seconds":99}`))
	<-w.events
	w.signal()
	servetest.Contains(t, w.next(), "shutting down")
	servetest.Equal(t, []any{<-w.status, <-w.events, <-w.events}, []any{0, "cancelled", "closed"})
}

func TestACancelledCallStopsAndGetsNoReply(t *testing.T) {
	w := dial(t)
	w.ask(initialize)
	w.send(call(1, "sleep", `{"seconds":99}`))
	<-w.events
	w.ask(`{"jsonrpc":"2.0","id":2,"method":"ping"}`, `"id":2`)
	w.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	servetest.Equal(t, <-w.events, "cancelled")
	w.in.Close()
	servetest.Equal(t, w.next(), "")
}

func TestASilentCallSendsRisingProgressUntilItsReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := servetest.Start(t, sample(nil))
		c.OK("sleep", servetest.Args{"seconds": 12})
		time.Sleep(time.Minute)
		sent := c.Progress("sleep")
		servetest.Equal(t, len(sent) == 2 && sent[0].Progress < sent[1].Progress, true)
	})
}

func FuzzOnlyProtocolReachesStdout(f *testing.F) {
	f.Add(call(1, "echo", `{"text":"a"}`))
	f.Add(`[{"jsonrpc":"2.0","id":1,"method":"ping"},{"id":1}]`)
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`)
	f.Fuzz(func(t *testing.T, line string) {
		var out bytes.Buffer
		input := initialize + "\n" + line + "\n" + `{"jsonrpc":"2.0","id":"last","method":"ping"}`
		servetest.Equal(t, sample(nil).Run(t.Context(), serve.Process{Stdin: strings.NewReader(input), Stdout: &out, Stderr: io.Discard}), 0)
		for reply := range bytes.Lines(out.Bytes()) {
			servetest.Equal(t, json.Valid(reply), true)
		}
		servetest.Contains(t, out.String(), `"id":"last"`)
	})
}
