package stdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcps/mcps/internal/text/bom"
)

// MaxMessage is the size in bytes of the longest line that is read.
const MaxMessage = 32 << 20

// maxPending bounds the requests that are being served at once.
const maxPending = 1024

// edge is how much of each end of an unreadable line is searched for its id.
const edge = 512

func (c *Conn) readLines(in *bufio.Reader) {
	defer c.end()
	for {
		line, tooLong, err := readLine(in)
		if !bytes.HasPrefix(line, []byte("{")) {
			line = bom.Decode(line) // PowerShell starts a pipe with a mark
		}
		line = bytes.TrimSpace(line)
		switch {
		case tooLong && c.client:
			// In place of the reply that cannot be read, its caller gets an error.
			message := fmt.Sprintf("the reply is over the limit of %d MiB", MaxMessage>>20)
			c.receive(refusal(findID(line), jsonrpc.CodeInternalError, message), nil)
		case tooLong:
			c.answer(refusal(findID(line), jsonrpc.CodeInvalidRequest,
				fmt.Sprintf("the message is over the limit of %d MiB; send the content in parts", MaxMessage>>20)))
		case len(line) == 0:
		case line[0] == '[':
			c.receiveBatch(line)
		default:
			c.answer(c.receive(line, nil))
		}
		if err != nil {
			return
		}
	}
}

// readLine returns the next line. Of one that is too long it keeps only the two ends.
func readLine(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	for {
		var chunk []byte
		chunk, err = in.ReadSlice('\n')
		line = append(line, chunk...)
		tooLong = tooLong || len(line) > MaxMessage+len("\r\n")
		if tooLong {
			line = append(line[:edge:edge], line[len(line)-edge:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

func (c *Conn) answer(line []byte) {
	if line != nil && !c.client {
		c.writing.Lock()
		defer c.writing.Unlock()
		_ = c.writeLine(line) // a failure ends the connection
	}
}

func (c *Conn) receiveBatch(line []byte) {
	var members []json.RawMessage
	if err := json.Unmarshal(line, &members); err != nil || len(members) == 0 || len(members) > maxPending {
		c.answer(refusal(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch must be a JSON array of 1 to %d messages", maxPending)))
		return
	}
	// The batch itself counts as a member until all the others have been seen.
	b := &batch{due: 1}
	var refusals [][]byte
	for _, member := range members {
		if reply := c.receive(member, b); reply != nil {
			refusals = append(refusals, reply)
		}
	}
	c.mu.Lock()
	b.replies = append(b.replies, refusals...)
	reply := b.add(nil)
	c.mu.Unlock()
	c.answer(reply)
}

// receive hands one message to the server, or returns the reply that refuses it.
func (c *Conn) receive(data []byte, b *batch) []byte {
	if !json.Valid(data) {
		return refusal(findID(data), jsonrpc.CodeParseError, "the line is not valid JSON; send one JSON-RPC message per line")
	}
	message, err := jsonrpc.DecodeMessage(data)
	if err != nil {
		return refusal(findID(data), jsonrpc.CodeInvalidRequest, fmt.Sprintf("not a JSON-RPC 2.0 message: %.200s", err))
	}
	if request, ok := message.(*jsonrpc.Request); ok {
		if reply := c.track(request, b); reply != nil {
			return reply
		}
	}
	select {
	case c.incoming <- message:
	case <-c.closed:
	}
	return nil
}

// track notes which requests are due a reply, or returns the reply that refuses this one.
func (c *Conn) track(request *jsonrpc.Request, b *batch) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case request.Method == "notifications/cancelled":
		if cancelled := c.pending[cancelledID(request.Params)]; cancelled != nil {
			cancelled.cancelled = true
		}
	case !request.IsCall():
	case request.Method == "subscriptions/listen":
		// It stays open for the whole session, so nobody waits for its reply.
	case c.pending[request.ID] != nil:
		// Under that id, the refusal would pass for the other request's reply.
		return refusal(nil, jsonrpc.CodeInvalidRequest, "a request with this id is still in progress")
	case len(c.pending) >= maxPending && request.Method != "ping":
		id, _ := json.Marshal(request.ID.Raw())
		return refusal(id, jsonrpc.CodeInternalError, fmt.Sprintf("%d requests are in progress; wait for one to finish", maxPending))
	default:
		c.pending[request.ID] = &call{batch: b, wantsLastWords: bytes.Contains(request.Params, []byte(`"`+LastWordsKey+`":true`))}
		if b != nil {
			b.due++
		}
	}
	return nil
}

func cancelledID(params json.RawMessage) jsonrpc.ID {
	var cancelled struct {
		RequestID any `json:"requestId"`
	}
	decoder := json.NewDecoder(bytes.NewReader(params))
	decoder.UseNumber()
	_ = decoder.Decode(&cancelled) // a malformed notice cancels nothing
	id, _ := jsonrpc.MakeID(cancelled.RequestID)
	return id
}

// findID recovers the id of a message that cannot be decoded, so that its
// sender gets an answer instead of waiting. Clients write the id either before
// or after the parameters.
func findID(line []byte) json.RawMessage {
	const (
		id    = `"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[\w .:/-]*")\s*`
		other = `"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*`
	)
	if m := regexp.MustCompile(`^\{\s*(?:` + other + `,\s*)*` + id + `[,}]`).FindSubmatch(line[:min(edge, len(line))]); m != nil {
		return m[1]
	}
	if m := regexp.MustCompile(`,\s*` + id + `(?:,\s*` + other + `)*\}$`).FindSubmatch(line[max(0, len(line)-edge):]); m != nil {
		return m[1]
	}
	return nil
}
