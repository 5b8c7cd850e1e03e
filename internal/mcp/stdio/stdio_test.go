package stdio_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// receive returns a connection that has read all the lines, the messages that it passed on, and its output.
func receive(
	t *testing.T,
	open func(io.Reader, io.Writer) *stdio.Conn,
	lines ...string,
) (*stdio.Conn, []jsonrpc.Message, *strings.Builder) {
	t.Helper()
	var out strings.Builder
	conn := open(strings.NewReader(strings.Join(lines, "\n")), &out)
	go func() {
		<-conn.Ended()
		conn.Close()
	}()
	var messages []jsonrpc.Message
	for {
		message, err := conn.Read(t.Context())
		if err != nil {
			return conn, messages, &out
		}
		messages = append(messages, message)
	}
}

func answer(t *testing.T, conn *stdio.Conn, request jsonrpc.Message) {
	t.Helper()
	servetest.Must(t, conn.Write(t.Context(), &jsonrpc.Response{ID: request.(*jsonrpc.Request).ID, Result: []byte("{}")}))
}

func request(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"m"}` }

func TestABadLineIsRefusedUnderItsIdAndReadingGoesOn(t *testing.T) {
	_, messages, out := receive(t, stdio.New, `{"id":7,"params":{`, `{"params":{"id":1,]},"id":"last"}`, "\ufeff"+request("8")+"\r")
	servetest.Equal(t, len(messages), 1)
	servetest.Contains(t, out.String(), `"id":7,"error":{"code":-32700`, `"id":"last","error"`)
}

func TestABatchIsAnsweredOnceAllOfItIs(t *testing.T) {
	conn, messages, out := receive(t, stdio.New, "["+request("1")+","+request("2")+"]")
	answer(t, conn, messages[1])
	servetest.Equal(t, out.String(), "")
	answer(t, conn, messages[0])
	servetest.Equal(t, out.String(), `[{"jsonrpc":"2.0","id":2,"result":{}},{"jsonrpc":"2.0","id":1,"result":{}}]`+"\n")
}

func TestACancelledRequestGetsNoReplyButCountsUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, messages, out := receive(
			t,
			stdio.New,
			request("1"),
			`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`,
		)
		idle := conn.Idle()
		select {
		case <-idle:
			t.Error("idle with a request in progress")
		default:
		}
		answer(t, conn, messages[0])
		<-idle
		servetest.Equal(t, out.String(), "")
	})
}

func TestAnIdInUseIsRefusedWithoutPassingForTheReply(t *testing.T) {
	_, messages, out := receive(t, stdio.New, request("1"), request("1"))
	servetest.Equal(t, len(messages), 1)
	servetest.Contains(t, out.String(), `"id":null`, "still in progress")
}

func TestAClientPassesOverChatterAndFailsAnOversizedReply(t *testing.T) {
	_, messages, out := receive(t, stdio.NewClient, "starting up", `{"id":3,"result":"`+strings.Repeat("x", stdio.MaxMessage)+`"}`)
	servetest.Equal(t, []any{len(messages), out.String()}, []any{1, ""})
	servetest.Contains(t, messages[0].(*jsonrpc.Response).Error.Error(), "over the limit")
}
