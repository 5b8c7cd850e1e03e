package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// allChanges, in MCP_CONFIRM, stands for every tool that is not read-only.
const allChanges = "changes"

// textFormat is the value of MCP_RESULT_FORMAT for plain text.
const textFormat = "text"

// offer applies the common settings to a server's tools. It leaves out, and reports, those whose names cannot be used.
func (c Common) offer(tools []tool.Tool) ([]tool.Tool, error) {
	var offered []tool.Tool
	var problems []error
	taken := map[string]bool{}
	for _, t := range tools {
		t = c.Prefixed(t)
		if !t.IsSelected(c.Tools) || c.ReadOnly && t.Effect != tool.Reads {
			continue
		}
		err := tool.CheckName(t.Name)
		if taken[t.Name] {
			err = fmt.Errorf("two tools are named %q; rename one", t.Name)
		}
		if err != nil {
			problems = append(problems, err)
			continue
		}
		taken[t.Name] = true
		offered = append(offered, c.Formatted(t))
	}
	return offered, errors.Join(problems...)
}

// Formatted returns the tool without its output schema if results are plain text.
func (c Common) Formatted(t tool.Tool) tool.Tool {
	if c.ResultFormat == textFormat {
		t.Output = nil
	}
	return t
}

// Prefixed returns the tool under MCP_TOOL_PREFIX. Each of its names works with the prefix and without.
func (c Common) Prefixed(t tool.Tool) tool.Tool {
	if c.Prefix == "" {
		return t
	}
	renamed := t.Renamed(c.Prefix + t.Name).WithOverlapsPrefixed(c.Prefix)
	for _, alias := range t.Aliases {
		renamed.Aliases = append(renamed.Aliases, c.Prefix+alias)
	}
	return renamed
}

// CheckNames reports a name in MCP_TOOLS or MCP_CONFIRM that none of the tools
// has, with or without the prefix. Names for which excused holds are let pass.
func (c Common) CheckNames(tools []tool.Tool, excused func(name string) bool) error {
	var prefixed []tool.Tool
	for _, t := range tools {
		prefixed = append(prefixed, c.Prefixed(t))
	}
	_, toolsErr := tool.Select(prefixed, "MCP_TOOLS", slices.DeleteFunc(slices.Clone(c.Tools), excused))
	confirmed := slices.DeleteFunc(slices.Clone(c.Confirm), func(name string) bool { return isAllChanges(name) || excused(name) })
	_, confirmErr := tool.Select(append(prefixed, effects(prefixed)...), "MCP_CONFIRM", confirmed)
	return errors.Join(toolsErr, confirmErr)
}

func isAllChanges(name string) bool { return strings.EqualFold(name, allChanges) }

func (c Common) needsYes(ctx context.Context, call tool.Call) bool {
	if len(c.Confirm) == 0 {
		return false
	}
	isNamed := func(name string) bool { return tool.Tool{Spec: tool.Spec{Name: name}}.IsSelected(c.Confirm) }
	return call.Tool.IsSelected(c.Confirm) ||
		call.Tool.Effect != tool.Reads && slices.ContainsFunc(c.Confirm, isAllChanges) ||
		steps.GuardedEffect(ctx, call, isNamed) != ""
}

// effects returns a stand-in for each tool whose effect another can have. It can be guarded even where it is not offered.
func effects(tools []tool.Tool) (standIns []tool.Tool) {
	for _, t := range tools {
		for _, overlap := range t.Overlaps {
			isIt := func(t tool.Tool) bool { return slices.ContainsFunc(overlap.Names, t.AnswersTo) }
			if !slices.ContainsFunc(tools, isIt) && !slices.ContainsFunc(standIns, isIt) {
				standIns = append(standIns, tool.Tool{Spec: tool.Spec{Name: overlap.Names[0], Aliases: overlap.Names[1:]}})
			}
		}
	}
	return standIns
}

// IsSimple reports whether MCP_TOOLSET asks for the simple tools.
func (c Common) IsSimple() bool { return c.Toolset == "simple" }
