// Package toolbox gives the sub-agent's model the tools of other MCP servers.
package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

// startWait is how long the first task waits for slow servers. They join a later round.
const startWait = 15 * time.Second

// A Toolbox gives the model the tools and resources of other MCP servers.
//
// They start with the first task, not with this server: the file is often the
// client's own, and lists this server too.
type Toolbox struct {
	Pool   *proxy.Pool
	Handle tool.Handler
	Limit  clip.Limit
}

// Offer returns the tools for a task, given those that it had so far, and what is wrong with the servers that have none to give.
func (b *Toolbox) Offer(ctx context.Context, task string, earlier []tool.Tool) (tools []tool.Tool, warnings []string) {
	b.Pool.Ready(ctx, startWait)
	offered, _ := b.Pool.Offers()
	for _, t := range offered {
		tools = append(tools, t.Tool)
	}
	for _, s := range b.Pool.Servers() {
		if err := s.ErrFor(ctx); err != nil && !s.Disabled {
			warnings = append(warnings, clip.Abbreviate(err.Error(), 250))
		}
	}
	for _, t := range b.resourceTools() {
		if !slices.Contains(tool.Names(tools), t.Name) {
			tools = append(tools, t)
		}
	}
	if earlier == nil {
		return b.withToolsFor(ctx, task, tools), warnings
	}
	return withNew(tools, slices.DeleteFunc(slices.Clone(earlier), func(t tool.Tool) bool { return !isFound(t) })), warnings
}

// Call runs the tool that the model asked for, and words its result. It adds to tools those that the call has found.
func (b *Toolbox) Call(ctx context.Context, tools *[]tool.Tool, asked chat.Function) (text string, failed bool) {
	call, err := understand(*tools, asked)
	if err != nil {
		return tool.ErrorResult(err).Text(), true
	}
	call.Caller = tool.Caller(ctx)
	result := b.Handle(ctx, call)
	*tools = withNew(*tools, foundIn(result, call.Tool, *tools))
	return proxy.Describe(result), result.IsError
}

// understand finds the tool and the arguments that a model meant.
func understand(tools []tool.Tool, asked chat.Function) (tool.Call, error) {
	// A server that does not know its model's format leaves a control token on the name.
	name, _, _ := strings.Cut(strings.TrimPrefix(asked.Name, "functions."), "<")
	names := tool.Names(tools)
	i := slices.Index(names, strings.TrimSpace(name))
	if i < 0 {
		return tool.Call{}, fmt.Errorf("there is no tool %.80q; use one of: %.1000s", asked.Name, suggest(name, names))
	}
	arguments := []byte(strings.TrimSpace(asked.Arguments))
	if len(arguments) > 0 && !json.Valid(arguments) {
		return tool.Call{}, errors.New("the arguments are not valid JSON; send one JSON object")
	}
	return tool.Call{Tool: tools[i], Arguments: unwrapped(tools[i], arguments)}, nil
}

// unwrapped returns the arguments inside those that are a whole call again, as in {"name": "read", "arguments": {...}}.
func unwrapped(t tool.Tool, arguments []byte) []byte {
	outer := jsontree.ParseContainer(string(arguments))
	inner := cmp.Or(outer.Get("arguments"), outer.Get("parameters"))
	if inner == nil {
		return arguments
	}
	namesItself := outer.Text("name") == t.Name && len(outer.Children) == 2
	if namesItself || len(outer.Children) == 1 && t.Input.Property(inner.Key) == nil {
		if inner.Kind == jsontree.String {
			return []byte(inner.Value)
		}
		return inner.JSON()
	}
	return arguments
}

// suggest lists the names that are close to a wrong one or only add a server's prefix to it, or else all.
func suggest(wrong string, names []string) string {
	meant := near.Names(wrong, names, 3)
	for _, name := range names {
		if strings.HasSuffix(name, "_"+wrong) {
			meant = append(meant, name)
		}
	}
	if len(meant) == 0 {
		meant = names
	}
	return strings.Join(meant, ", ")
}
