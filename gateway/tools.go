package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// A toolRelay serves the requests about tools.
type toolRelay struct {
	*hub
	recorder *activity.Recorder
}

// relay waits for the servers where a list or a call needs them, and shows each key only its own tools.
func (r toolRelay) relay(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		discovery := r.usesDiscovery()
		if discovery && method == "tools/list" {
			return next(ctx, method, request)
		}
		if strings.HasSuffix(method, "/list") {
			r.fleet.Fresh(ctx)
		}
		if call, ok := request.(*mcp.CallToolRequest); ok && !r.awaitTool(ctx, call.Params.Name) {
			return nil, r.unknownTool(ctx, call.Params.Name, call.Params.Arguments)
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.Tools = slices.DeleteFunc(list.Tools, func(listed *mcp.Tool) bool {
				t, ok := r.access.Rights.Named(listed.Name)
				return !ok || !r.access.Rights.Allows(r.key(ctx), t)
			})
		}
		return result, err
	}
}

// awaitTool reports whether there is such a tool, once the servers have had their time to start.
func (r toolRelay) awaitTool(ctx context.Context, name string) bool {
	if !r.isUsable(ctx, name) && !r.usesDiscovery() {
		r.fleet.Fresh(ctx)
	}
	_, ok := r.host.Find(name)
	return ok
}

// unknownTool lists only what the caller may use.
func (r toolRelay) unknownTool(ctx context.Context, name string, arguments json.RawMessage) error {
	tools := r.host.Tools()
	if !r.usesDiscovery() {
		tools = plainTools(r.access.Rights.Usable(r.key(ctx)))
	}
	call := tool.Call{Tool: tool.Tool{Spec: tool.Spec{Name: r.env.Secrets.Text(name), Input: r.anyInput()}}, Arguments: arguments}
	if r.env.Site.Addr != "" {
		r.recorder.Note(ctx, call, tool.ErrorResult(errors.New("there is no such tool")), 0)
	}
	return serve.UnknownTool(name, tools)
}

// relayInstructions adds the servers' instructions to the greeting. With discovery they come with the tools that are found.
func (r toolRelay) relayInstructions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil || r.usesDiscovery() {
			return result, err
		}
		switch greeting := result.(type) {
		case *mcp.InitializeResult:
			r.fleet.Ready(ctx)
			greeting.Instructions = instructions(r.reachable(ctx))
		case *mcp.DiscoverResult:
			r.fleet.Ready(ctx)
			greeting.Instructions = instructions(r.reachable(ctx))
		}
		return result, nil
	}
}

func instructions(servers []*fleet.Member) string {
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

func (r toolRelay) serverOf(name string) (server string, exists bool) {
	if t, ok := r.access.Rights.Named(name); ok {
		return t.Server.Name, true
	}
	_, exists = r.host.Find(name)
	return "", exists
}
