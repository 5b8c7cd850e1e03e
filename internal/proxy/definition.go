package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/schema"
	"github.com/mcps/mcps/internal/text/clip"
)

const maxDescription = 16000

// unusable says why a listed tool cannot be offered to a model, or is nil.
func unusable(definition *jsontree.Node) error {
	visibility := definition.Get("_meta").Get("ui").Get("visibility")
	isModel := func(audience *jsontree.Node) bool { return audience.Value == "model" }
	switch {
	case !definition.Get("name").Is(jsontree.String) || definition.Text("name") == "":
		return errors.New("it has no name")
	case visibility.Is(jsontree.Array) && !slices.ContainsFunc(visibility.Children, isModel):
		return errors.New("it is for the server's own app only")
	case definition.Get("execution").Text("taskSupport") == "required":
		return errors.New("it runs only as a task")
	}
	return nil
}

// checkSchemas returns why an invalid schema keeps its tool from being offered. Where the tool can do without it, it only remarks on that.
func (s *Server) checkSchemas(c *Catalogue, definition *jsontree.Node) error {
	name := definition.Text("name")
	if err := schema.Check(definition.Get("inputSchema")); err != nil {
		if s.Verbatim {
			return fmt.Errorf("its schema is invalid: %w", err)
		}
		c.Remarks = append(c.Remarks, fmt.Sprintf("%.64q is offered with a schema in place of its own, which is invalid: %v", name, err))
	}
	if err := schema.Check(definition.Get("outputSchema")); err != nil && s.Verbatim {
		remove(definition, "outputSchema")
		c.Remarks = append(c.Remarks, fmt.Sprintf("%.64q is offered without its output schema, which is invalid: %v", name, err))
	}
	return nil
}

// takeAppOut removes a tool's link to an MCP App, and reports whether it had one. The calls of an app are not relayed,
// so a client would show a broken page where it could show the tool's result.
func takeAppOut(definition *jsontree.Node) bool {
	meta := definition.Get("_meta")
	hasApp := meta.Get("ui").Get("resourceUri") != nil || meta.Get("ui/resourceUri") != nil || meta.Get("openai/outputTemplate") != nil
	if hasApp {
		remove(meta, "ui", "ui/resourceUri", "openai/outputTemplate")
	}
	return hasApp
}

func isAppPage(r *mcp.Resource) bool {
	return strings.Contains(r.MIMEType, "profile=mcp-app") || strings.HasPrefix(r.MIMEType, "text/html+skybridge")
}

func remove(object *jsontree.Node, keys ...string) {
	object.Children = slices.DeleteFunc(object.Children, func(member *jsontree.Node) bool { return slices.Contains(keys, member.Key) })
}

// newTool makes a tool that calls the server. One of this project's repairs its own arguments, and knows their aliases.
func (s *Server) newTool(definition *jsontree.Node, own bool) tool.Tool {
	name, hints := definition.Text("name"), definition.Get("annotations")
	t := tool.Tool{
		Spec: tool.Spec{
			Name: name, Description: definition.Text("description"), Input: schema.Parse(definition.Get("inputSchema")),
			Idempotent: hints.Text("idempotentHint") == "true", OpenWorld: hints.Text("openWorldHint") != "false",
			Overlaps: s.overlaps(definition),
		},
		Definition: definition.JSON(),
		Handle:     relay{s, name, own}.handle,
	}
	if hints.Text("readOnlyHint") == "true" {
		t.Effect = tool.Reads
	} else if hints.Text("destructiveHint") == "false" {
		t.Effect = tool.Adds
	}
	for _, secret := range definition.Get("_meta").List(serve.SecretsKey) {
		t.Input.SecretKeys = append(t.Input.SecretKeys, secret.Value)
	}
	if !own && !s.Verbatim {
		// The output schema is not passed on, as it is not portable, and a result that has been cut might not fit it.
		t.Description = clip.Abbreviate(cmp.Or(t.Description, definition.Text("title"), name), maxDescription)
		return t
	}
	// Clients refuse the whole list over one schema that is not of an object.
	input := definition.Get("inputSchema")
	if !input.Is(jsontree.Object) {
		input = jsontree.NewObject()
	}
	t.Input.Verbatim = input.Set("type", jsontree.NewString("object")).JSON()
	if output := definition.Get("outputSchema"); output.Text("type") == "object" {
		t.Output = &tool.Schema{Verbatim: output.JSON(), Foreign: !own}
	}
	return t
}
