package main

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/scripts/internal/catalog"
)

type entryArgs struct {
	Args   []string `json:"args,omitempty" help:"Command-line arguments"`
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
				result = o.result(room/4, false)
				result.StdoutBase64, result.Note = o.exactStdout(room * 3 / 4)
			}
			return result, err
		})
	}
	return tool.New(specOf(script), func(ctx context.Context, args entryArgs) (entryResult, error) {
		o, err := s.run(ctx, script, args.Args, nil)
		result := o.result(room, args.Base64)
		result.Note = result.BinaryNote()
		return result, err
	})
}

// result is empty for a script that did not start.
func (o *outcome) result(room int, asBase64 bool) entryResult {
	if o == nil {
		return entryResult{}
	}
	return entryResult{
		Output: proc.Render(o.stdout, o.stderr, room, asBase64), ExitCode: o.Code, DurationMS: o.Duration.Milliseconds(), Error: o.Problem(),
	}
}

func (o *outcome) exactStdout(room int) (encoded, note string) {
	excerpt := o.stdout.Base64(room)
	if excerpt.Dropped > 0 {
		note = "The base64 holds only the start of the output."
	}
	return excerpt.Text, note
}
