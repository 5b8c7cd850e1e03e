package proxy

import (
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// Describe words a whole result for a model that takes only text.
func Describe(result tool.Result) string {
	var parts []string
	for _, block := range result.Blocks {
		switch block.Text("type") {
		case "text":
			parts = append(parts, block.Text("text"))
		case "image":
			parts = append(parts, "[a picture ("+block.Text("mimeType")+"), which cannot be shown here]")
		case "resource_link":
			parts = append(parts, "[resource "+block.Text("uri")+"]")
		case "resource":
			resource := block.Get("resource")
			parts = append(parts, "[resource "+resource.Text("uri")+"]", resource.Text("text"))
		default:
			parts = append(parts, "[content that cannot be shown here]")
		}
	}
	if len(parts) == 0 {
		return string(result.Structured)
	}
	return strings.Join(parts, "\n")
}
