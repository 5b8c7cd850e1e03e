package serve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// offer applies the common settings to a server's tools.
func (c Common) offer(tools []tool.Tool) ([]tool.Tool, error) {
	wanted := c.unprefixedTools(tools)
	var offered []tool.Tool
	for _, t := range tools {
		if !t.IsSelected(wanted) || c.ReadOnly && t.Effect != tool.Reads {
			continue
		}
		t = t.Renamed(c.Prefix + t.Name)
		if err := tool.CheckName(t.Name); err != nil {
			return nil, err
		}
		if slices.Contains(tool.Names(offered), t.Name) {
			return nil, fmt.Errorf("two tools are named %q; rename one", t.Name)
		}
		offered = append(offered, t)
	}
	return offered, nil
}

// unprefixedTools returns MCP_TOOLS, whose names may be written with or without the prefix.
func (c Common) unprefixedTools(tools []tool.Tool) []string {
	names := slices.Clone(c.Tools)
	for i, name := range names {
		if !slices.ContainsFunc(tools, func(t tool.Tool) bool { return t.AnswersTo(name) }) {
			names[i] = strings.TrimPrefix(name, c.Prefix)
		}
	}
	return names
}

// Definition returns a tool as tools/list shows it.
func Definition(t tool.Tool) *mcp.Tool {
	definition := &mcp.Tool{
		Name: t.Name, Description: t.Description, InputSchema: t.Input,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    t.Effect == tool.Reads,
			DestructiveHint: new(t.Effect == tool.Changes),
			IdempotentHint:  t.Idempotent || t.Effect == tool.Reads,
			OpenWorldHint:   new(t.OpenWorld),
		},
	}
	if t.Output != nil {
		definition.OutputSchema = t.Output
	}
	return definition
}
