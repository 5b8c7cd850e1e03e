package proxy

import (
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// Describe words what a result holds besides its text, for a model that takes only text.
func Describe(result tool.Result) string {
	var words strings.Builder
	for _, image := range result.Images {
		words.WriteString("\n[a picture (" + image.MIMEType + "), which cannot be shown here]")
	}
	for _, other := range result.Other {
		switch other := other.(type) {
		case *mcp.ResourceLink:
			words.WriteString("\n[resource " + other.URI + "]")
		case *mcp.EmbeddedResource:
			if other.Resource != nil {
				words.WriteString("\n[resource " + other.Resource.URI + "]\n" + other.Resource.Text)
			}
		default:
			words.WriteString("\n[content that cannot be shown here]")
		}
	}
	return words.String()
}
