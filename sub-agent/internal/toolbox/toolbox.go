// Package toolbox gives the sub-agent's model the tools of other MCP servers.
package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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

// Offer returns the tools, and what is wrong with the servers that have none to give.
func (b *Toolbox) Offer(ctx context.Context) (tools []tool.Tool, warnings []string) {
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
	return tools, warnings
}

// Call runs the tool that the model asked for, and words its result.
func (b *Toolbox) Call(ctx context.Context, tools []tool.Tool, asked chat.Function) (text string, failed bool) {
	result := b.call(ctx, tools, asked)
	return proxy.Describe(result), result.IsError
}

func (b *Toolbox) call(ctx context.Context, tools []tool.Tool, asked chat.Function) tool.Result {
	names := tool.Names(tools)
	i := slices.Index(names, asked.Name)
	if i < 0 {
		return tool.ErrorResult(fmt.Errorf("there is no tool %.80q; use one of: %.1000s", asked.Name, suggest(asked.Name, names)))
	}
	arguments := []byte(strings.TrimSpace(asked.Arguments))
	if len(arguments) > 0 && !json.Valid(arguments) {
		return tool.ErrorResult(errors.New("the arguments are not valid JSON; send one JSON object"))
	}
	return b.Handle(ctx, tool.Call{Tool: tools[i], Arguments: arguments, Caller: tool.Caller(ctx)})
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
