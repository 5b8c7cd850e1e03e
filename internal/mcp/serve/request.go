package serve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// LastWithHandshake is the last revision of the protocol's older era, in which a server can send requests.
	LastWithHandshake = "2025-11-25"
	// privateScope keeps shared caches from storing a reply, which may depend on who signed in.
	privateScope = "private"
	// maxQuestions is how often one call may ask a client of the older era.
	maxQuestions = 50
)

// intercept serves the requests about tools, and does for all others what the SDK leaves undone.
func (h *Host) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (_ mcp.Result, err error) {
		defer background.Recover(h.env.Log, &err)
		ctx, cancel := h.untilShutdown(ctx)
		defer cancel()
		switch request := request.(type) {
		case *mcp.CallToolRequest:
			return h.callTool(ctx, request)
		case *mcp.ListToolsRequest:
			return &mcp.ListToolsResult{Tools: h.definitions(ctx), Cacheable: mcp.Cacheable{CacheScope: privateScope}}, nil
		case *mcp.ServerRequest[*mcp.InitializeParams]:
			if request.Params != nil && request.Session.InitializeParams() != nil {
				return h.initializeAgain(request.Params), nil
			}
		}
		return next(ctx, method, request)
	}
}

// callTool turns a request into a Call, and the Result into a reply.
func (h *Host) callTool(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	t, ok := h.Find(request.Params.Name)
	call := newCall(ctx, t, request)
	if query, isQuery := call.Meta[QueryKey].(string); isQuery && (ok || !strings.HasPrefix(query, HasEffectOf)) {
		return reply(h.answerQuery(ctx, query, call))
	}
	if !ok {
		return nil, UnknownTool(request.Params.Name, h.Tools())
	}
	if token := request.Params.GetProgressToken(); token != nil {
		progress := startProgress(ctx, request.Session, token, h.env.Secrets)
		defer progress.stop()
		ctx = tool.WithProgress(ctx, progress.report)
	}
	result := h.handle(ctx, call)
	// A client of the newer era gets a question as the result, and calls again. An older one is asked here.
	// The SDK could do that too, but it would not tell the tool when the client gives no answer.
	for asked := 0; result.Question != nil && request.ProtocolVersion() <= LastWithHandshake; asked++ {
		if asked == maxQuestions {
			return reply(t.Fail(fmt.Errorf("the tool asked more than %d questions", maxQuestions)))
		}
		answer, err := request.Session.Elicit(ctx, elicitation(result.Question))
		if err != nil {
			h.env.Log.Warn("the client did not answer a question", "error", err)
		}
		call.Answer = newAnswer(result.Question.ID, answer)
		result = h.handle(ctx, call)
	}
	return reply(result)
}

// UnknownTool is the error for a call of a tool that is not among tools.
func UnknownTool(name string, tools []tool.Tool) error {
	names := clip.Abbreviate(strings.Join(tool.Names(tools), ", "), 2000)
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %.80q; the tools are: %s", name, names)}
}

// initializeAgain answers a proxy that shares this process among its clients,
// or a client whose server/discover timed out. The SDK would refuse both.
func (h *Host) initializeAgain(params *mcp.InitializeParams) *mcp.InitializeResult {
	version := params.ProtocolVersion
	if version > LastWithHandshake || !slices.Contains(mcp.SupportedProtocolVersions(), version) {
		version = LastWithHandshake
	}
	return &mcp.InitializeResult{ProtocolVersion: version, Capabilities: h.app.Protocol.Capabilities, ServerInfo: h.identity}
}
