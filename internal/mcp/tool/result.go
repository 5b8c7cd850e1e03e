package tool

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/text/note"
)

// A Result is the outcome of a call.
type Result struct {
	// Blocks are the protocol's content blocks: text, images and so on.
	Blocks     []*jsontree.Node
	Structured json.RawMessage // or nil
	IsError    bool
	Meta       *jsontree.Node // the result's _meta, or nil
	// Notes say what a step has dropped or changed. The step that bounds the result writes them into it.
	Notes note.List
	// NotesWritten says that the text comes from a server that has written its own notes into it.
	NotesWritten bool
	// Value is what a typed handler returned.
	Value any
	// Question, if set, is sent instead of all the above.
	Question *Question
	// ProtocolError, if set, is a JSON-RPC error object to send instead of the result.
	ProtocolError *jsontree.Node
}

// TextResult returns a result that is one text.
func TextResult(text string) Result { return Result{Blocks: []*jsontree.Node{TextBlock(text)}} }

// JSONResult returns a result whose text and structured content are the same JSON object.
func JSONResult(data []byte) Result {
	result := TextResult(string(data))
	result.Structured = data
	return result
}

// ErrorResult returns a failure in plain text. Some clients ignore isError, so the text says it too.
func ErrorResult(err error) Result {
	result := TextResult("Error: " + err.Error())
	result.IsError = true
	return result
}

// Text returns the text blocks, joined.
func (r Result) Text() string {
	var texts []string
	for _, block := range r.Blocks {
		if block.Text("type") == "text" {
			texts = append(texts, block.Text("text"))
		}
	}
	return strings.Join(texts, "\n")
}

// IsJSON reports whether the result is as JSONResult makes it.
func (r Result) IsJSON() bool {
	return r.Structured != nil && len(r.Blocks) == 1 && r.Blocks[0].Text("text") == string(r.Structured)
}

// TextBlock returns a block of text.
func TextBlock(text string) *jsontree.Node {
	return jsontree.NewObject().Set("type", jsontree.NewString("text")).Set("text", jsontree.NewString(text))
}

// TextOf returns the string that holds the text of a block or of its embedded resource, or nil.
func TextOf(block *jsontree.Node) *jsontree.Node {
	if resource := block.Get("resource"); resource != nil {
		block = resource
	}
	if text := block.Get("text"); text.Is(jsontree.String) {
		return text
	}
	return nil
}

// BytesOf returns the string that holds the base64 of a block or of its embedded resource, or nil.
func BytesOf(block *jsontree.Node) *jsontree.Node {
	if resource := block.Get("resource"); resource != nil {
		return resource.Get("blob")
	}
	return block.Get("data")
}

// An Image is an encoded picture.
type Image struct {
	MIMEType string
	Data     []byte
}

func (i Image) block() *jsontree.Node {
	return jsontree.NewObject().
		Set("type", jsontree.NewString("image")).
		Set("mimeType", jsontree.NewString(i.MIMEType)).
		Set("data", jsontree.NewString(base64.StdEncoding.EncodeToString(i.Data)))
}
