package serve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// intercept does for every request what the SDK leaves undone.
func (h *Host) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (_ mcp.Result, err error) {
		defer tool.Recover(h.runner.Log, &err)
		ctx, cancel := h.mortal(ctx)
		defer cancel()

		switch params := request.GetParams().(type) {
		case *mcp.InitializeParams:
			if session, ok := request.GetSession().(*mcp.ServerSession); ok && params != nil && session.InitializeParams() != nil {
				return h.initializeAgain(params), nil
			}
		case *mcp.CallToolParamsRaw:
			if params.Name, err = h.resolve(ctx, params.Name); err != nil {
				return nil, err
			}
		}
		if h.app.Ready != nil && strings.HasSuffix(method, "/list") {
			h.app.Ready(ctx)
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil && h.app.Hides != nil {
			offered := tool.Names(h.Offered(ctx))
			list.Tools = slices.DeleteFunc(list.Tools, func(t *mcp.Tool) bool { return !slices.Contains(offered, t.Name) })
		}
		return result, err
	}
}

// initializeAgain answers a proxy that shares this process among its clients,
// or a client whose server/discover timed out. The SDK would refuse both.
func (h *Host) initializeAgain(params *mcp.InitializeParams) *mcp.InitializeResult {
	const lastWithHandshake = "2025-11-25"
	version := params.ProtocolVersion
	if version > lastWithHandshake || !slices.Contains(mcp.SupportedProtocolVersions(), version) {
		version = lastWithHandshake
	}
	return &mcp.InitializeResult{ProtocolVersion: version, Capabilities: h.app.Capabilities, ServerInfo: h.identity}
}

// resolve returns the listed name of the tool that was called.
func (h *Host) resolve(ctx context.Context, name string) (string, error) {
	if slices.ContainsFunc(h.Tools(), func(t tool.Tool) bool { return t.Name == name }) {
		return name, nil
	}
	if h.app.Ready != nil {
		h.app.Ready(ctx)
	}
	tools := h.Offered(ctx)
	if i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.AnswersTo(name) }); i >= 0 {
		return tools[i].Name, nil
	}
	return "", &jsonrpc.Error{
		Code:    jsonrpc.CodeInvalidParams,
		Message: fmt.Sprintf("unknown tool %.80q; the tools are: %s", name, tool.Abbreviate(strings.Join(tool.Names(tools), ", "), 2000)),
	}
}
