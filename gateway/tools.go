package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// relayTools waits for the servers where a list or a call needs them, and shows each key only its own tools.
func (g *gateway) relayTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		discovery := g.plan().discovery
		if discovery && method == "tools/list" {
			return next(ctx, method, request)
		}
		if strings.HasSuffix(method, "/list") {
			g.ready(ctx)
			g.pool.Refresh(ctx, g.StartWait)
		}
		if call, ok := request.(*mcp.CallToolRequest); ok && !g.awaitTool(ctx, call.Params.Name) {
			return nil, g.unknownTool(ctx, call.Params.Name)
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.Tools = slices.DeleteFunc(list.Tools, func(listed *mcp.Tool) bool {
				t, ok := g.named(listed.Name)
				return !ok || g.key(ctx).allows(t) != nil
			})
		}
		return result, err
	}
}

// awaitTool reports whether there is such a tool, once the servers have had their time to start.
func (g *gateway) awaitTool(ctx context.Context, name string) bool {
	if _, known := g.named(name); !known && !g.plan().discovery {
		g.ready(ctx)
		g.pool.Refresh(ctx, g.StartWait)
	}
	_, ok := g.host.Find(name)
	return ok
}

// unknownTool lists only what the caller may use. It notes the call without its arguments, as nobody can say which are secret.
func (g *gateway) unknownTool(ctx context.Context, name string) error {
	tools := g.host.Tools()
	if !g.plan().discovery {
		tools = plainTools(g.usable(ctx))
	}
	call := tool.Call{Tool: tool.Tool{Spec: tool.Spec{Name: g.env.Secrets.Text(name)}}}
	g.note(ctx, call, tool.ErrorResult(errors.New("there is no such tool")), 0)
	return serve.UnknownTool(name, tools)
}

// relayInstructions adds the servers' instructions to the greeting. With discovery they come with the tools that are found.
func (g *gateway) relayInstructions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil || g.plan().discovery {
			return result, err
		}
		switch greeting := result.(type) {
		case *mcp.InitializeResult:
			g.ready(ctx)
			greeting.Instructions = instructions(g.reachable(ctx))
		case *mcp.DiscoverResult:
			g.ready(ctx)
			greeting.Instructions = instructions(g.reachable(ctx))
		}
		return result, nil
	}
}

func instructions(servers []*proxy.Server) string {
	var sections []string
	for _, s := range servers {
		text := s.Status().Catalogue.Instructions
		switch {
		case text == "":
		case s.Prefix == "":
			sections = append(sections, fmt.Sprintf("From the server %s:\n%s", s.Name, text))
		default:
			sections = append(
				sections,
				fmt.Sprintf("From the server %s, whose tools have %s before their names:\n%s", s.Name, s.Prefix, text),
			)
		}
	}
	return strings.Join(sections, "\n\n")
}
