package tool

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"
)

// A Result is a finished call, as a client gets it.
type Result struct {
	Text       string
	Structured json.RawMessage // says the same as Text, or is nil
	Images     []Image
	IsError    bool
	// Other holds the protocol's further kinds of content, which a Relay passes on unread.
	Other []any
}

// Content is the result type of a tool that answers in plain text or with
// images. Such a tool has no output schema.
type Content struct {
	Text   string
	Images []Image
	// Fields, if set, is a struct that says all that Text says. It is sent as well, unless there is an image or a failure.
	Fields any
}

// An Image is an encoded picture.
type Image struct {
	MIMEType string
	Data     []byte
}

// Status is embedded in a result and filled from the handler's error. A result
// that can be unsuccessful without the call failing, as a command's can,
// declares a "success" field of its own instead.
type Status struct {
	Success bool   `json:"success"`
	Error   string `json:"error,omitempty"`
}

func (s *Status) succeed() { s.Success = true }

// render turns what a handler returned into a result. out is nil when there is
// nothing but an error.
func (r *Runner) render(t Tool, out any, failure error) Result {
	if relayed, ok := out.(Result); ok {
		return r.bound(relayed)
	}
	if content, ok := out.(Content); ok || out == nil && t.Output.Property("success") == nil {
		return r.renderContent(content, failure)
	}
	if out == nil {
		out = struct{}{}
	}
	data, err := marshal(out)
	if err != nil {
		return r.renderContent(Content{}, fmt.Errorf("the call ran, but its result has no JSON form: %w", err))
	}
	if failure != nil || r.Redactor.Active() || bytes.Contains(data, []byte("null")) || utf8.RuneCount(data) > int(r.Limit) {
		root := parseNode(data)
		dropNulls(root, t.Output)
		if failure != nil {
			markFailed(root, t.Output, failure)
		}
		root.each(func(n *node) {
			if n.kind == stringNode {
				n.value = r.Redactor.Text(n.value)
			}
		})
		if data = shrink(root, int(r.Limit)); data == nil {
			return r.renderContent(Content{Text: string(root.appendJSON(nil))}, failure)
		}
	}
	return Result{Text: string(data), Structured: data, IsError: failure != nil}
}

func (r *Runner) renderContent(content Content, failure error) Result {
	message := content.Text
	if failure != nil {
		// Some clients ignore isError, so the text has to say it.
		message = "Error: " + failure.Error()
		if content.Text != "" {
			message += "\n" + content.Text
		}
	}
	result := Result{Text: cutMiddle(r.Redactor.Text(message), int(r.Limit)), Images: content.Images, IsError: failure != nil}
	if content.Fields != nil && len(content.Images) == 0 && failure == nil {
		result.Structured = r.bound(Result{Structured: encode(content.Fields)}).Structured
	}
	return result
}

// dropNulls makes a result fit its schema: a nil list becomes [], and a nil
// pointer or map is left out.
func dropNulls(n *node, s *Schema) {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool {
		inner := s.Items
		if n.kind == objectNode {
			inner = s.Property(child.key)
		}
		if inner == nil || inner.Type == "" {
			return false
		}
		if child.isNull() && inner.Type == "array" {
			child.kind = arrayNode
		}
		dropNulls(child, inner)
		return child.isNull()
	})
}

func markFailed(root *node, s *Schema, failure error) {
	key := "error"
	if s.Property("success") != nil {
		root.set("success", literal(false))
		if s.Property("error") == nil && s.Property("message") != nil {
			key = "message"
		}
	}
	root.set(key, text(failure.Error()))
}
