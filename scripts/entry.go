package main

import (
	"context"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/scripts/internal/catalog"
)

// cutNote goes with output that was too long. None of it is kept, so the only way on is to run the script again.
const cutNote = "The output was cut. Ask the script for less; the user can raise MCP_MAX_OUTPUT."

type entryArgs struct {
	Args   []string `json:"args,omitempty" alias:"arguments,argv" help:"Command-line arguments"`
	Base64 bool     `json:"base64,omitempty" help:"Return the output as base64"`
}

type entryResult struct {
	proc.Output
	// StdoutBase64 is for a tool whose arguments are all its author's, so that it has no base64.
	StdoutBase64 string `json:"stdout_base64,omitempty"`
	ExitCode     int    `json:"exit_code"`
	DurationMS   int64  `json:"duration_ms"`
	Error        string `json:"error,omitempty"`
	Note         string `json:"note,omitempty"`
}

func specOf(script catalog.Script) tool.Spec {
	spec := tool.Spec{Name: script.ToolName(), Description: script.Description, OpenWorld: true}
	if script.Name != spec.Name {
		spec.Aliases = []string{script.Name}
	}
	if script.ReadOnly {
		spec.Effect = tool.Reads
	}
	if script.Typed {
		spec.Input = script.Parameters.Schema()
	}
	return spec
}

func (s *scripts) entryTool(script catalog.Script) tool.Tool {
	room := s.env.Limit.Room()
	if script.Typed {
		return tool.New(specOf(script), func(ctx context.Context, values map[string]any) (entryResult, error) {
			o, err := s.run(ctx, script, nil, values)
			result := o.result(room, false)
			if o != nil && o.stdout.Text(room).Binary {
				textRoom := clip.Aside.Of(room)
				result = o.result(textRoom, false)
				result.StdoutBase64, result.Note = o.exactStdout(room - textRoom)
			}
			return result, err
		})
	}
	return tool.New(specOf(script), func(ctx context.Context, args entryArgs) (entryResult, error) {
		o, err := s.run(ctx, script, args.Args, nil)
		result := o.result(room, args.Base64)
		result.Note = strings.TrimSpace(result.Note + " " + result.BinaryNote())
		return result, err
	})
}

// result is empty for a script that did not start.
func (o *outcome) result(room int, asBase64 bool) entryResult {
	if o == nil {
		return entryResult{}
	}
	result := entryResult{
		Output: proc.Render(o.stdout, o.stderr, room, asBase64), ExitCode: o.Code, DurationMS: o.Duration.Milliseconds(), Error: o.Problem(),
	}
	if result.Truncated {
		result.Note = cutNote
	}
	return result
}

func (o *outcome) exactStdout(room int) (encoded, note string) {
	excerpt := o.stdout.Base64(room)
	if excerpt.Dropped > 0 {
		note = "The base64 holds only the start of the output; the user can raise MCP_MAX_OUTPUT."
	}
	return excerpt.Text, note
}
