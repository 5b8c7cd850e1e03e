package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/tool"
)

var errShuttingDown = errors.New("the server is shutting down")

// A Host joins an App to the protocol.
type Host struct {
	// MCP is there to add resources to. Tools go through SetTools.
	MCP *mcp.Server

	app      App
	identity *mcp.Implementation
	common   Common
	unusable error // why no tool can work, or nil
	runner   *tool.Runner

	life context.Context //nolint:containedctx // The SDK gives handlers no context that outlives a request.
	stop context.CancelCauseFunc

	mu    sync.RWMutex
	tools []tool.Tool
}

func newHost(name string, app App, common Common, unusable error, runner *tool.Runner) *Host {
	if app.Capabilities == nil {
		app.Capabilities = &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	}
	h := &Host{
		app: app, identity: &mcp.Implementation{Name: name, Version: currentVersion()},
		common: common, unusable: unusable, runner: runner,
	}
	h.life, h.stop = context.WithCancelCause(context.Background())
	// LocalAI reads only the first page of a list.
	h.MCP = mcp.NewServer(h.identity, &mcp.ServerOptions{Capabilities: app.Capabilities, PageSize: 100_000})
	h.MCP.AddReceivingMiddleware(h.intercept)
	return h
}

// SetTools replaces the tool list, under the common settings.
func (h *Host) SetTools(tools []tool.Tool) error {
	offered, err := h.common.offer(tools)
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	names := tool.Names(offered)
	h.MCP.RemoveTools(slices.DeleteFunc(tool.Names(h.tools), func(name string) bool { return slices.Contains(names, name) })...)
	for _, t := range offered {
		if h.unusable != nil {
			t = t.Disabled(h.unusable)
		}
		h.MCP.AddTool(Definition(t), h.handler(t))
	}
	h.tools = offered
	return nil
}

// Tools returns the tools on offer.
func (h *Host) Tools() []tool.Tool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.tools
}

func (h *Host) handler(t tool.Tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if token := request.Params.GetProgressToken(); token != nil {
			progress := startProgress(ctx, request.Session, token, h.runner.Redactor)
			defer progress.stop()
			ctx = tool.WithProgress(ctx, progress.report)
		}
		result := h.runner.Call(ctx, t, request.Params.Arguments)
		reply := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}
		for _, image := range result.Images {
			reply.Content = append(reply.Content, &mcp.ImageContent{MIMEType: image.MIMEType, Data: image.Data})
		}
		if result.Structured != nil {
			reply.StructuredContent = result.Structured
		}
		return reply, nil
	}
}

// intercept does for every request what the SDK leaves undone.
func (h *Host) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (_ mcp.Result, err error) {
		defer tool.Recover(h.runner.Log, &err)
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(h.life, func() { cancel(errShuttingDown) })()

		switch params := request.GetParams().(type) {
		case *mcp.InitializeParams:
			if session, ok := request.GetSession().(*mcp.ServerSession); ok && params != nil && session.InitializeParams() != nil {
				return h.initializeAgain(params), nil
			}
		case *mcp.CallToolParamsRaw:
			if params.Name, err = h.resolve(params.Name); err != nil {
				return nil, err
			}
		}
		return next(ctx, method, request)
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
func (h *Host) resolve(name string) (string, error) {
	tools := h.Tools()
	if slices.ContainsFunc(tools, func(t tool.Tool) bool { return t.Name == name }) {
		return name, nil
	}
	if i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.AnswersTo(name) }); i >= 0 {
		return tools[i].Name, nil
	}
	return "", &jsonrpc.Error{
		Code:    jsonrpc.CodeInvalidParams,
		Message: fmt.Sprintf("unknown tool %.80q; the tools are: %s", name, tool.Abbreviate(strings.Join(tool.Names(tools), ", "), 2000)),
	}
}

// start runs the app's Start, which ctx can interrupt.
func (h *Host) start(ctx context.Context) error {
	if h.app.Start == nil {
		return nil
	}
	defer context.AfterFunc(ctx, func() { h.stop(errShuttingDown) })()
	return h.app.Start(h.life, h)
}

func (h *Host) close() error {
	h.stop(errShuttingDown)
	var err error
	if h.app.Close != nil {
		err = h.app.Close()
	}
	if h.runner.Audit != nil {
		err = errors.Join(err, h.runner.Audit.Close())
	}
	return err
}
