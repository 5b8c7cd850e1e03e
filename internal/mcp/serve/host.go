package serve

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// Family starts the title of each of these servers, by which they know one another.
const Family = "mcps"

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

func newHost(name, summary string, app App, common Common, unusable error, runner *tool.Runner) *Host {
	if app.Capabilities == nil {
		app.Capabilities = &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	}
	h := &Host{
		app: app, identity: &mcp.Implementation{Name: name, Title: Family + " " + name, Description: summary, Version: currentVersion()},
		common: common, unusable: unusable, runner: runner,
	}
	h.life, h.stop = context.WithCancelCause(context.Background())
	// LocalAI reads only the first page of a list.
	h.MCP = mcp.NewServer(h.identity, &mcp.ServerOptions{
		Capabilities: app.Capabilities, PageSize: 100_000, SubscribeHandler: app.Subscribe, UnsubscribeHandler: app.Unsubscribe,
		// A reply depends on who signed in, so no shared cache may keep it.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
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

// Offered returns the tools that the caller may see.
func (h *Host) Offered(ctx context.Context) []tool.Tool {
	return slices.DeleteFunc(slices.Clone(h.Tools()), func(t tool.Tool) bool { return h.app.Hides != nil && h.app.Hides(ctx, t) })
}

// Tools returns the tools on offer.
func (h *Host) Tools() []tool.Tool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.tools
}

// Call runs a tool as a request would: audited, bounded, and cancelled at shutdown.
func (h *Host) Call(ctx context.Context, t tool.Tool, arguments json.RawMessage) tool.Result {
	ctx, cancel := h.mortal(ctx)
	defer cancel()
	return h.runner.Call(ctx, t, arguments)
}

// mortal returns a context that also ends when the server does.
func (h *Host) mortal(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(h.life, func() { cancel(errShuttingDown) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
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
		for _, other := range result.Other {
			if content, ok := other.(mcp.Content); ok {
				reply.Content = append(reply.Content, content)
			}
		}
		if result.Text == "" && len(reply.Content) > 1 {
			reply.Content = reply.Content[1:]
		}
		if result.Structured != nil {
			reply.StructuredContent = result.Structured
		}
		return reply, nil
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
