package toolbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

type resource struct {
	Server      string `json:"server"`
	URI         string `json:"uri"`
	Description string `json:"description,omitempty"`
}

type resourceList struct {
	Resources []resource `json:"resources"`
	tool.Page
}

type readArgs struct {
	Server string `json:"server" help:"From list_resources"`
	URI    string `json:"uri" help:"From list_resources, with any {parts} filled in"`
	Offset int    `json:"offset,omitempty" min:"0" help:"Characters to skip"`
}

type resourceText struct {
	Content string `json:"content"`
	tool.TextPage
}

func (b *Toolbox) resources() (all []resource) {
	for _, s := range b.Pool.Servers() {
		catalogue := s.Status().Catalogue
		for _, r := range catalogue.Resources {
			all = append(all, resource{s.Name, r.URI, clip.Abbreviate(r.Description, 200)})
		}
		for _, t := range catalogue.Templates {
			all = append(all, resource{s.Name, t.URITemplate, clip.Abbreviate(t.Description, 200)})
		}
	}
	return all
}

func (b *Toolbox) resourceTools() []tool.Tool {
	if len(b.resources()) == 0 {
		return nil
	}
	list := func(_ context.Context, args tool.PageArgs) (resourceList, error) {
		shown, page := tool.Paginate(b.resources(), args, b.Limit.Room())
		return resourceList{shown, page}, nil
	}
	return []tool.Tool{
		tool.New(tool.Spec{Name: "list_resources", Description: "List the documents and data that can be read.", Effect: tool.Reads}, list),
		tool.New(tool.Spec{Name: "read_resource", Description: "Read one of them.", Effect: tool.Reads}, b.read),
	}
}

func (b *Toolbox) read(ctx context.Context, args readArgs) (text resourceText, err error) {
	server := b.Pool.Find(args.Server)
	if server == nil {
		return text, fmt.Errorf("there is no server %.80q; use list_resources", args.Server)
	}
	result, err := server.ReadResource(ctx, args.URI)
	if err != nil {
		return text, err
	}
	var parts []string
	for _, content := range result.Contents {
		parts = append(parts, content.Text)
		if len(content.Blob) > 0 {
			parts = append(parts, fmt.Sprintf("[%d bytes of %s, which cannot be shown here]", len(content.Blob), content.MIMEType))
		}
	}
	text.Content, text.TextPage = tool.PaginateText(strings.Join(parts, "\n"), args.Offset, b.Limit.Room())
	return text, nil
}
