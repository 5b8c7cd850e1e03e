package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/proxy"
)

// relayTools waits for the servers where a list or a call needs them, and shows each key only its own tools.
func (g *gateway) relayTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if g.discovery && strings.HasPrefix(method, "tools/") {
			return next(ctx, method, request)
		}
		if strings.HasSuffix(method, "/list") {
			g.ready(ctx)
			g.pool.Refresh(ctx, g.startWait)
		}
		if call, ok := request.(*mcp.CallToolRequest); ok && !g.awaitTool(ctx, call.Params.Name) {
			return nil, serve.UnknownTool(call.Params.Name, plainTools(g.usable(ctx)))
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.Tools = slices.DeleteFunc(list.Tools, func(listed *mcp.Tool) bool {
				t, ok := g.named(listed.Name)
				return !ok || g.allows(ctx, t) != nil
			})
		}
		return result, err
	}
}

// awaitTool reports whether there is such a tool, once the servers have had their time to start.
func (g *gateway) awaitTool(ctx context.Context, name string) bool {
	if _, ok := g.named(name); ok {
		return true
	}
	g.ready(ctx)
	g.pool.Refresh(ctx, g.startWait)
	_, ok := g.host.Find(name)
	return ok
}

// relayInstructions adds the servers' instructions to the greeting. With discovery they come with the tools that are found.
func (g *gateway) relayInstructions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil || g.discovery {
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
			sections = append(sections, fmt.Sprintf("From the server %s, whose tools have %s before their names:\n%s", s.Name, s.Prefix, text))
		}
	}
	return strings.Join(sections, "\n\n")
}
