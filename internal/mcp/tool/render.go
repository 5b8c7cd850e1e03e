package tool

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// Content is the result type of a tool that answers in plain text or with
// images. Such a tool has no output schema.
type Content struct {
	Text   string
	Images []Image
	// Fields, if set, is a struct that says all that Text says. It is sent as well, unless there is an image or a failure.
	Fields any
}

// A PlainTexter is a result type with a layout of its own for MCP_RESULT_FORMAT=text.
// It leaves out its error, its note and its paging fields, which the core words.
type PlainTexter interface {
	PlainText() string
}

// Status is embedded in a result and filled from the handler's error. A result
// that can be unsuccessful without the call failing, as a command's can,
// declares a "success" field of its own instead.
type Status struct {
	Success bool   `json:"success"`
	Error   string `json:"error,omitempty"`
}

func (s *Status) succeed() { s.Success = true }

// Fail returns the result of a call that ended with nothing but an error.
// It has the fields "success" and "error" if the tool's results have them.
func (t Tool) Fail(err error) Result {
	if t.Output.Property("success") == nil {
		return ErrorResult(err)
	}
	return t.render(struct{}{}, err)
}

// render turns what a typed handler returned into a result.
func (t Tool) render(out any, failure error) Result {
	if content, ok := out.(Content); ok {
		return content.render(failure)
	}
	data, err := jsontree.Marshal(out)
	if err != nil {
		return ErrorResult(fmt.Errorf("the call ran, but its result has no JSON form: %w", err))
	}
	if failure != nil || bytes.Contains(data, []byte("null")) {
		root, _ := jsontree.Parse(data) // Marshal made it
		dropNulls(root, t.Output)
		if failure != nil {
			markFailed(root, t.Output, failure)
		}
		data = root.JSON()
	}
	result := JSONResult(data)
	result.Value = out
	result.IsError = failure != nil
	return result
}

func (c Content) render(failure error) Result {
	result := TextResult(c.Text)
	switch {
	case failure != nil && c.Text != "":
		result = ErrorResult(fmt.Errorf("%w\n%s", failure, c.Text))
	case failure != nil:
		result = ErrorResult(failure)
	case len(c.Images) > 0 && c.Text == "":
		result.Blocks = nil
	case len(c.Images) == 0 && c.Fields != nil:
		result.Structured = jsontree.Encode(c.Fields)
	}
	for _, image := range c.Images {
		result.Blocks = append(result.Blocks, image.block())
	}
	return result
}

// dropNulls makes a result fit its schema: a nil list becomes [], and a nil
// pointer or map is left out.
func dropNulls(n *jsontree.Node, s *Schema) {
	n.Children = slices.DeleteFunc(n.Children, func(child *jsontree.Node) bool {
		inner := s.Items
		if n.Kind == jsontree.Object {
			inner = s.Property(child.Key)
		}
		if inner == nil || inner.Type == "" {
			return false
		}
		if child.Kind == jsontree.Null && inner.Type == "array" {
			child.Kind = jsontree.Array
		}
		dropNulls(child, inner)
		return child.Kind == jsontree.Null
	})
}

func markFailed(root *jsontree.Node, s *Schema, failure error) {
	key := "error"
	if s.Property("success") != nil {
		root.Set("success", jsontree.From(false))
		if s.Property("error") == nil && s.Property("message") != nil {
			key = "message"
		}
	}
	root.Set(key, jsontree.NewString(failure.Error()))
}
