package serve

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

// Family starts the title of each of these servers, by which they know one another.
const Family = "mcps"

// previewTime is how long a list of tools waits for their previews.
const previewTime = 3 * time.Second

var errShuttingDown = errors.New("the server is shutting down")

// A Host joins an App to the protocol.
type Host struct {
	// MCP is there to add resources, prompts and middleware to. Tools go through SetTools.
	MCP *mcp.Server

	app      App
	env      Env
	identity *mcp.Implementation
	unusable error // why no tool can work, or nil
	handle   tool.Handler

	life context.Context //nolint:containedctx // The SDK gives handlers no context that outlives a request.
	stop context.CancelCauseFunc

	mu    sync.RWMutex
	tools []tool.Tool
}

// chain is the way of every call. A call goes down this list, and its result comes back up.
func (env Env) chain(needsYes func(context.Context, tool.Call) bool) tool.Handler {
	last := steps.Run(env.Log)
	if env.Common.ResultFormat == textFormat {
		last = steps.PlainText(last)
	}
	return tool.Chain(last,
		steps.Audit(steps.AuditLog(env.Common.AuditLog), env.Secrets, env.Log),
		steps.Bound(env.Limit),
		steps.Hide(env.Secrets), // before a result is cut, which could leave half of a secret
		env.explainContainer,
		steps.Visible,
		steps.Refuse,
		steps.Confirm(needsYes, env.Secrets),
		steps.Repair,
	)
}

func newHost(name, summary string, app App, env Env, unusable error) *Host {
	options := &app.Protocol
	if options.Capabilities == nil {
		options.Capabilities = &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	}
	if lack := cmp.Or(unusable, app.StoreLost); lack != nil {
		options.Capabilities.Experimental = map[string]any{LackKey: map[string]any{"reason": env.Secrets.Text(lack.Error())}}
	}
	options.PageSize = 100_000 // LocalAI reads only the first page of a list
	options.SetCacheable = func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = privateScope }
	h := &Host{
		app: app, env: env, unusable: unusable, handle: env.chain(env.Common.needsYes),
		identity: &mcp.Implementation{Name: name, Title: Family + " " + name, Description: summary, Version: env.Version},
	}
	h.life, h.stop = context.WithCancelCause(context.Background())
	h.MCP = mcp.NewServer(h.identity, options)
	h.MCP.AddReceivingMiddleware(h.intercept)
	return h
}

// Use puts a server's own steps before the common ones. It is for App.Start.
func (h *Host) Use(own ...tool.Step) { h.handle = tool.Chain(h.handle, own...) }

// SetTools replaces the tool list, under the common settings, and tells the
// clients. A tool that cannot be offered is reported, and costs no other its place.
func (h *Host) SetTools(tools []tool.Tool) error {
	err := h.offer(tools)
	// The SDK announces a change when it is given a tool. It never lists or calls this one, since intercept does both.
	h.MCP.AddTool(&mcp.Tool{Name: "changed", InputSchema: &tool.Schema{Type: "object"}}, nil)
	return err
}

func (h *Host) offer(tools []tool.Tool) error {
	offered, err := h.env.Common.offer(tools)
	for i, t := range offered {
		if h.unusable != nil {
			offered[i] = t.Disabled(h.unusable)
		} else if h.app.StoreLost != nil && t.Effect != tool.Reads {
			offered[i] = t.Disabled(h.app.StoreLost)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tools = offered
	return err
}

// Tools returns the tools on offer.
func (h *Host) Tools() []tool.Tool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.tools
}

// Find returns the tool on offer that has the given name or alias.
func (h *Host) Find(name string) (tool.Tool, bool) {
	tools := h.Tools()
	i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == name })
	if i < 0 {
		i = slices.IndexFunc(tools, func(t tool.Tool) bool { return t.AnswersTo(name) })
	}
	if i < 0 {
		return tool.Tool{}, false
	}
	return tools[i], true
}

// definitions returns the list that a client gets, by name, so that its order never varies.
func (h *Host) definitions(ctx context.Context) []*mcp.Tool {
	ctx, cancel := context.WithTimeout(ctx, previewTime)
	defer cancel()
	definitions := []*mcp.Tool{}
	for _, t := range h.Tools() {
		if t.Preview != nil && t.Refusal == nil && h.env.Environ.Get(SharedList) == "" {
			t.Description = strings.TrimSpace(t.Description + " " + h.env.Secrets.Text(t.Preview(ctx)))
		}
		definitions = append(definitions, Definition(t))
	}
	slices.SortFunc(definitions, func(a, b *mcp.Tool) int { return strings.Compare(a.Name, b.Name) })
	return definitions
}

// Call takes a call through the steps, as a request does. It is cancelled at shutdown.
func (h *Host) Call(ctx context.Context, call tool.Call) tool.Result {
	ctx, cancel := h.untilShutdown(ctx)
	defer cancel()
	return h.handle(ctx, call)
}

// untilShutdown returns a context that also ends when the server does.
func (h *Host) untilShutdown(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(h.life, background.Safe(func() { cancel(errShuttingDown) }))
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// start runs the app's Start, which ctx can interrupt.
func (h *Host) start(ctx context.Context) error {
	if h.app.Start == nil {
		return nil
	}
	defer context.AfterFunc(ctx, background.Safe(func() { h.stop(errShuttingDown) }))()
	return h.app.Start(h.life, h)
}

func (h *Host) close() error {
	h.stop(errShuttingDown)
	if h.app.Close == nil {
		return nil
	}
	return h.app.Close()
}
