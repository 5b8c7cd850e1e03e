package steps

import (
	"context"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// GuardedEffect returns the name of a tool that is guarded, and whose effect the call would have, or "".
// Arguments that cannot be judged count as having it.
func GuardedEffect(ctx context.Context, call tool.Call, isGuarded func(name string) bool) string {
	for _, overlap := range call.Tool.Overlaps {
		if slices.ContainsFunc(overlap.Names, isGuarded) && applies(ctx, call, overlap) {
			return overlap.Names[0]
		}
	}
	return ""
}

func applies(ctx context.Context, call tool.Call, overlap tool.Overlap) bool {
	if overlap.Applies == nil {
		return true
	}
	if call.Tool.Input.Verbatim == nil {
		repaired, err := RepairAll(call.Arguments, call.Tool.Input)
		if err != nil {
			return true
		}
		call.Arguments = repaired.JSON()
	}
	return overlap.Applies(ctx, call)
}
