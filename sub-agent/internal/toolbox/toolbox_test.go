package toolbox

import (
	"context"
	"testing"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

func TestWhatAModelMeant(t *testing.T) {
	tools := []tool.Tool{{Spec: tool.Spec{Name: "read", Input: tool.Arguments[struct{}]()}}}
	for _, asked := range []chat.Function{
		{Name: "read<|channel|>commentary", Arguments: `{"path":"a"}`},
		{Name: "read", Arguments: `{"name":"read","arguments":{"path":"a"}}`},
		{Name: "functions.read", Arguments: `{"parameters":"{\"path\":\"a\"}"}`},
	} {
		call, err := understand(tools, asked)
		servetest.Must(t, err)
		servetest.Equal(t, call.Tool.Name+string(call.Arguments), `read{"path":"a"}`)
	}
}

func TestToolsThatFitTheTaskAreOfferedAndCalledThroughTheGateway(t *testing.T) {
	for _, found := range []tool.Result{
		tool.JSONResult([]byte(`{"tools":[{"name":"fs_read","description":"One.\nTwo.","arguments":{"type":"object"}}]}`)),
		tool.TextResult("name: fs_read\ndescription:\n```\nOne.\nTwo.\n```\narguments: {\"type\":\"object\"}"),
	} {
		echo := func(_ context.Context, call tool.Call) tool.Result { return tool.TextResult(string(call.Arguments)) }
		gateway := []tool.Tool{
			{Spec: tool.Spec{Name: "g_find_tools"}, Handle: func(context.Context, tool.Call) tool.Result { return found }},
			{Spec: tool.Spec{Name: "g_call_tool"}, Handle: echo},
		}
		b := &Toolbox{Handle: func(ctx context.Context, call tool.Call) tool.Result { return call.Tool.Handle(ctx, call) }}
		tools := b.withToolsFor(t.Context(), "read a", gateway)
		servetest.Equal(t, []string{tools[0].Name, tools[0].Description}, []string{"fs_read", "One.\nTwo."})
		text, _ := b.Call(t.Context(), &tools, chat.Function{Name: "fs_read", Arguments: `{"path":"a"}`})
		servetest.Equal(t, text, `{"name":"fs_read","arguments":{"path":"a"}}`)
	}
}
