package serve_test

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAToolRunsOnlyAfterAYesInBothEras(t *testing.T) {
	events := make(chan string, 10)
	l := servetest.Listen(t, sample(events), "MCP_HTTP_NO_AUTH=1", "MCP_CONFIRM=Sleep, changes", "SAMPLE_KEY=hunter22")
	for _, version := range servetest.Eras() {
		var shown, action string
		c := servetest.ConnectAsking(t, l.URL, "", version, func(question *mcp.ElicitParams) *mcp.ElicitResult {
			shown = question.Message
			return &mcp.ElicitResult{Action: action}
		})
		for _, action = range []string{"decline", "cancel"} {
			c.Fail("sleep", servetest.Args{"seconds": 0}, "did not allow")
			c.Fail("crash", servetest.Args{"why": "hunter22"}, "did not allow")
			servetest.Lacks(t, shown, "hunter22")
		}
		servetest.Equal(t, len(events), 0)
		action = "accept"
		c.OK("sleep", servetest.Args{"seconds": 0})
		servetest.Equal(t, []string{shown, <-events}, []string{"Run sleep?\nseconds: 0", "sleeping"})
		shown = ""
		c.OK("echo", servetest.Args{"text": "a"})
		servetest.Equal(t, shown, "")
	}
}

func TestAClientThatCannotAskIsRefused(t *testing.T) {
	events := make(chan string, 10)
	servetest.Start(t, sample(events), "MCP_CONFIRM=sleep").Fail("sleep", servetest.Args{"seconds": 0}, "MCP_CONFIRM", "cannot ask")
	servetest.Equal(t, len(events), 0)
	out, status := servetest.Run(t, sample(nil), []string{"MCP_CONFIRM=slep"})
	servetest.Equal(t, status, 1)
	servetest.Contains(t, out, `MCP_CONFIRM names the unknown tool "slep"`)
}

func TestAYesCountsOnceAndForThoseArguments(t *testing.T) {
	l := servetest.Listen(t, sample(nil), "MCP_HTTP_NO_AUTH=1", "MCP_CONFIRM=echo")
	client := mcp.NewClient(&mcp.Implementation{Name: "t"}, &mcp.ClientOptions{
		MultiRoundTrip:     &mcp.MultiRoundTripOptions{Disabled: true},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) { return nil, nil },
	})
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: l.URL + "/mcp"}, nil)
	servetest.Must(t, err)
	defer session.Close()
	send := func(text, state string) *mcp.CallToolResult {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "echo", Arguments: servetest.Args{"text": text}, RequestState: state,
			InputResponses: mcp.InputResponseMap{"question": &mcp.ElicitResult{Action: "accept"}},
		})
		servetest.Must(t, err)
		return result
	}
	asked := send("a", "")
	servetest.Equal(t, asked.NeedsInput(), true)
	servetest.Equal(t, send("a", "made up").IsError, true)
	servetest.Equal(t, send("b", asked.RequestState).IsError, true)
	servetest.Equal(t, send("a", asked.RequestState).StructuredContent, any(servetest.Args{"text": "a"}))
	servetest.Equal(t, send("a", asked.RequestState).IsError, true)
}
