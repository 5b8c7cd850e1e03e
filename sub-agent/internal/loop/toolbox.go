package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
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
	Runner *tool.Runner
}

// offer returns the tools, and what is wrong with the servers that have none to give.
func (b *Toolbox) offer(ctx context.Context) (tools []tool.Tool, warnings []string) {
	b.Pool.Ready(ctx, startWait)
	offered, _ := b.Pool.Offers()
	for _, t := range offered {
		tools = append(tools, t.Tool)
	}
	for _, s := range b.Pool.Servers {
		if err := s.Err(); err != nil && !s.Disabled {
			warnings = append(warnings, tool.Abbreviate(err.Error(), 250))
		}
	}
	for _, t := range b.resourceTools() {
		if !slices.Contains(tool.Names(tools), t.Name) {
			tools = append(tools, t)
		}
	}
	return tools, warnings
}

// call returns a result that is all text.
func (b *Toolbox) call(ctx context.Context, tools []tool.Tool, wish chat.Function) tool.Result {
	names := tool.Names(tools)
	i := slices.Index(names, wish.Name)
	if i < 0 {
		meant := append(near.Names(wish.Name, names, 3), slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, "_"+wish.Name) })...)
		if len(meant) == 0 {
			meant = names
		}
		return tool.Result{Text: fmt.Sprintf("Error: there is no tool %.80q; use one of: %.1000s", wish.Name, strings.Join(meant, ", ")), IsError: true}
	}
	if strings.TrimSpace(wish.Arguments) != "" && !json.Valid([]byte(wish.Arguments)) {
		return tool.Result{Text: "Error: the arguments are not valid JSON; send one JSON object", IsError: true}
	}
	result := b.Runner.Call(ctx, tools[i], []byte(strings.TrimSpace(wish.Arguments)))
	result.Text += proxy.Describe(result)
	return result
}
