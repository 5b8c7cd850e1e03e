package activity

import (
	"bytes"
	"encoding/json"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// keptArguments is the most bytes of one call's arguments that are kept.
const keptArguments = 1 << 20

// Input is a call's arguments, for a person to read and to send again.
type Input struct {
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Lost names those that are not here as they were sent, being secret or too long.
	Lost []string `json:"lost,omitempty"`
}

// InputOf leaves out the arguments that the file has fixed, since a caller cannot send them.
func InputOf(call tool.Call, secrets redact.Redactor) (in Input) {
	shown := steps.WithoutSecrets(call, secrets)
	if shown == nil {
		return in
	}
	sent, kept, room := jsontree.From(call.Arguments), jsontree.NewObject(), keptArguments
	for i, argument := range shown.Children {
		if p := call.Tool.Input.Property(argument.Key); p != nil && p.Unlisted && call.Tool.Prepare == nil {
			continue
		}
		text := argument.JSON()
		if len(text) > room {
			argument = jsontree.NewString("[too long to keep]").Named(argument.Key)
		} else {
			room -= len(text)
		}
		if !bytes.Equal(argument.JSON(), sent.Children[i].JSON()) {
			in.Lost = append(in.Lost, argument.Key)
		}
		kept.Children = append(kept.Children, argument)
	}
	in.Arguments = kept.JSON()
	return in
}

// Output is a result, for a person.
type Output struct {
	Text   string           `json:"text"`
	Images []Image          `json:"images"`
	Other  []*jsontree.Node `json:"other"`
}

// An Image is a picture in base64.
type Image struct {
	Type string `json:"type"`
	Data string `json:"data"`
}

// OutputOf keeps all of a result, which the output limit has bounded.
func OutputOf(result tool.Result) Output {
	out := Output{Text: result.Text(), Images: []Image{}, Other: []*jsontree.Node{}}
	if len(result.Blocks) == 0 {
		out.Text = string(result.Structured)
	}
	for _, block := range result.Blocks {
		switch block.Text("type") {
		case "text":
		case "image":
			out.Images = append(out.Images, Image{block.Text("mimeType"), block.Text("data")})
		default:
			out.Other = append(out.Other, block)
		}
	}
	return out
}

// Details are what a person sees of a call once they open it.
type Details struct {
	Input
	Result Output `json:"result"`
	size   int
}

func newDetails(in Input, out Output) *Details {
	d := &Details{Input: in, Result: out, size: len(in.Arguments) + len(out.Text)}
	for _, image := range out.Images {
		d.size += len(image.Data)
	}
	for _, block := range out.Other {
		d.size += len(block.JSON())
	}
	return d
}
