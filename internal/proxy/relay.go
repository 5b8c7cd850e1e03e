package proxy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// codeSignIn is the error whose data holds a page that the person must visit first. Clients act on it.
const codeSignIn = -32042

// A relay is the handler of another server's tool.
type relay struct {
	server *Server
	name   string // there
	own    bool   // the server is one of this project's
}

func (r relay) handle(ctx context.Context, call tool.Call) tool.Result {
	call, err := call.Prepared()
	if err == nil {
		err = r.server.checkEffects(ctx, call)
	}
	if err != nil {
		return tool.ErrorResult(err)
	}
	r.server, err = r.server.For(call.Caller)
	if err != nil {
		return tool.ErrorResult(fmt.Errorf("nothing was done, because %w", err))
	}
	e, err := r.start(ctx, call)
	if err != nil {
		return tool.ErrorResult(err)
	}
	q, err := r.server.await(ctx, e)
	if err != nil && ctx.Err() != nil && r.hearsLastWords(ctx) && r.server.awaitLastWords(e) {
		err = nil
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return r.refused(refusal)
	}
	if err != nil {
		return tool.ErrorResult(err)
	}
	if q != nil {
		id, err := r.server.asked.Add(call, q, e.cancel)
		if err != nil {
			e.cancel()
			return tool.ErrorResult(err)
		}
		return tool.Result{Question: q.forClient(id)}
	}
	data, _ := e.answer()
	reply, err := jsontree.Parse(data)
	if err != nil || reply.Kind != jsontree.Object {
		return tool.ErrorResult(fmt.Errorf("the reply of the server %s is malformed; the call may have taken effect", r.server.Name))
	}
	return r.result(reply)
}

func (r relay) hearsLastWords(ctx context.Context) bool {
	return ctx.Value(lastWordsKey{}) != nil && r.own && r.server.URL == ""
}

// start sends a new call, or gives a call that was waiting its answer.
func (r relay) start(ctx context.Context, call tool.Call) (*exchange, error) {
	if call.Answer != nil {
		q, err := r.server.asked.Take(call)
		if err != nil {
			return nil, err
		}
		q.answer <- &mcp.ElicitResult{Action: call.Answer.Action, Content: call.Answer.Content}
		return q.exchange, nil
	}
	return r.server.begin(ctx, call.Client, func(ctx context.Context, session *mcp.ClientSession, token string) error {
		params := &mcp.CallToolParams{Name: r.name, Meta: mcp.Meta{}}
		if len(call.Arguments) > 0 {
			params.Arguments = call.Arguments
		}
		for key, value := range call.Meta {
			if !describesHop(key) {
				params.Meta[key] = value
			}
		}
		if r.own && call.Caller != "" {
			params.Meta[serve.CallerKey] = call.Caller
		}
		if r.hearsLastWords(ctx) {
			params.Meta[stdio.LastWordsKey] = true
		}
		params.SetProgressToken(token)
		_, err := session.CallTool(ctx, params)
		return err
	}), nil
}

// describesHop reports whether a key of _meta is about one connection, and so is not passed on.
func describesHop(key string) bool {
	return key == serve.CallerKey || strings.HasPrefix(key, "io.modelcontextprotocol/")
}

func passedMeta(meta *jsontree.Node) *jsontree.Node {
	passed := jsontree.NewObject()
	if meta.Is(jsontree.Object) {
		passed.Children = slices.DeleteFunc(meta.Children, func(member *jsontree.Node) bool { return describesHop(member.Key) })
	}
	return passed
}

// refused reports the server's own error. Many clients show a model no protocol error, so it is a tool error where it can be.
func (r relay) refused(refusal *jsonrpc.Error) tool.Result {
	message := fmt.Sprintf("the server %s answered with error %d: %s", r.server.Name, refusal.Code, refusal.Message)
	if len(refusal.Data) > 0 {
		message += "\n" + string(refusal.Data)
	}
	result := tool.ErrorResult(errors.New(message))
	if r.server.Verbatim || refusal.Code == codeSignIn {
		result.ProtocolError = jsontree.From(refusal)
	}
	return result
}

func (r relay) result(reply *jsontree.Node) tool.Result {
	result := tool.Result{Blocks: reply.List("content"), IsError: reply.Text("isError") == "true", Meta: passedMeta(reply.Get("_meta"))}
	structured := reply.Get("structuredContent")
	if structured != nil && structured.Kind != jsontree.Null {
		result.Structured = structured.JSON()
	}
	if r.own || r.server.Verbatim {
		result.NotesWritten = r.own
		return result
	}
	// Some clients show only the first text, and others only the structure, even at the cost of a picture.
	text := result.Text()
	if text == "" {
		text = string(result.Structured)
	}
	if result.IsError && !strings.HasPrefix(text, "Error") {
		text = "Error: " + text
	}
	others := slices.DeleteFunc(result.Blocks, func(block *jsontree.Node) bool { return block.Text("type") == "text" })
	result.Blocks = others
	if text != "" || len(others) == 0 {
		result.Blocks = append([]*jsontree.Node{tool.TextBlock(text)}, others...)
	}
	if result.Structured != nil && (len(others) > 0 || structured.Kind != jsontree.Object) {
		if !sameJSON(text, structured) {
			result.Blocks[0] = tool.TextBlock(text + "\n" + string(result.Structured))
		}
		result.Structured = nil
	}
	return result
}

func sameJSON(text string, value *jsontree.Node) bool {
	parsed, err := jsontree.Parse([]byte(text))
	return err == nil && slices.Equal(parsed.JSON(), value.JSON())
}
