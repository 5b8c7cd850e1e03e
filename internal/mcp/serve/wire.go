package serve

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// This file translates between package tool's values and the SDK's.

// questionKey names the one question of a result, and its answer.
const questionKey = "question"

// Definition returns a tool as tools/list shows it.
func Definition(t tool.Tool) *mcp.Tool {
	definition := &mcp.Tool{}
	if t.Definition != nil {
		_ = json.Unmarshal(t.Definition, definition) // a malformed title or icon is only left out
	}
	definition.Name = t.Name
	definition.Description = t.Description
	definition.InputSchema = t.Input
	definition.OutputSchema = nil
	if t.Output != nil {
		definition.OutputSchema = t.Output
	}
	if definition.Annotations == nil {
		definition.Annotations = &mcp.ToolAnnotations{
			ReadOnlyHint:    t.Effect == tool.Reads,
			DestructiveHint: new(t.Effect == tool.Changes),
			IdempotentHint:  t.Idempotent || t.Effect == tool.Reads,
			OpenWorldHint:   new(t.OpenWorld),
		}
	}
	if t.Definition == nil {
		definition.Meta = familyMeta(t)
	}
	return definition
}

func newCall(ctx context.Context, t tool.Tool, request *mcp.CallToolRequest) tool.Call {
	params := request.Params
	call := tool.Call{
		Tool: t, Arguments: params.Arguments, Meta: params.Meta,
		Caller: tool.Caller(ctx), Client: tool.Client{Connection: request.Session},
	}
	if behind, _ := params.Meta[CallerKey].(string); behind != "" {
		call.Caller = tool.CallerBehind(call.Caller, behind)
	}
	if can := request.ClientCapabilities(); can != nil && can.Elicitation != nil {
		call.Client.URLs = can.Elicitation.URL != nil
		call.Client.Forms = can.Elicitation.Form != nil || !call.Client.URLs
	}
	if params.RequestState != "" {
		answer, _ := params.InputResponses[questionKey].(*mcp.ElicitResult)
		call.Answer = newAnswer(params.RequestState, answer)
	}
	return call
}

// newAnswer takes no answer for a dismissal.
func newAnswer(id string, answer *mcp.ElicitResult) *tool.Answer {
	if answer == nil {
		return &tool.Answer{ID: id, Action: tool.Cancel}
	}
	return &tool.Answer{ID: id, Action: answer.Action, Content: answer.Content}
}

func elicitation(q *tool.Question) *mcp.ElicitParams {
	if q.URL != "" {
		return &mcp.ElicitParams{Mode: "url", Message: q.Message, URL: q.URL, ElicitationID: q.ElicitationID}
	}
	return &mcp.ElicitParams{Mode: "form", Message: q.Message, RequestedSchema: json.RawMessage(q.Form.JSON())}
}

func reply(result tool.Result) (mcp.Result, error) {
	if q := result.Question; q != nil {
		return &mcp.CallToolResult{RequestState: q.ID, InputRequests: mcp.InputRequestMap{questionKey: elicitation(q)}}, nil
	}
	if result.ProtocolError != nil {
		var failure jsonrpc.Error
		if json.Unmarshal(result.ProtocolError.JSON(), &failure) == nil {
			return nil, &failure
		}
	}
	reply := &mcp.CallToolResult{Content: []mcp.Content{}, IsError: result.IsError}
	for _, block := range result.Blocks {
		reply.Content = append(reply.Content, content{block: block})
	}
	if result.Structured != nil {
		reply.StructuredContent = result.Structured
	}
	if result.Meta.Is(jsontree.Object) {
		reply.Meta = mcp.Meta{}
		for _, member := range result.Meta.Children {
			reply.Meta[member.Key] = member
		}
	}
	return reply, nil
}

// content is a block of any kind. The embedded type only makes it an mcp.Content, which has an unexported method.
type content struct {
	*mcp.TextContent
	block *jsontree.Node
}

func (c content) MarshalJSON() ([]byte, error) { return c.block.JSON(), nil }
