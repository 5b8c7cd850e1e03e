package steps

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/invisible"
)

// Visible takes out of strangers' text what could instruct a model without a person seeing it.
func Visible(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		result := next(ctx, call)
		if !call.Tool.Untrusted {
			return result
		}
		found := false
		clean := func(text string) string {
			shown := invisible.Remove(text)
			found = found || len(shown) != len(text)
			return shown
		}
		for _, block := range result.Blocks {
			block.Each(func(n *jsontree.Node) { n.Value = clean(n.Value) })
		}
		if result.Structured != nil {
			result.Structured = []byte(clean(string(result.Structured)))
		}
		for i, note := range result.Notes {
			result.Notes[i] = clean(note)
		}
		if found {
			result.Notes = append(result.Notes, "Invisible characters were taken out of this text.")
		}
		return result
	}
}
