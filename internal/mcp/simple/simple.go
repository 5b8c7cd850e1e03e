// Package simple makes the tools of MCP_TOOLSET=simple out of a server's full ones, so that both obey the same settings and guards.
//
// A small model makes one call and answers from it. So a simple tool does one everyday thing, under a
// name that a model expects, and has no optional argument for it to fill with noise.
package simple

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// Args are the arguments for a full tool.
type Args = map[string]any

// A Set collects simple tools.
type Set struct {
	// Full are the tools that the settings offer. A simple one that stands for any other is left out.
	Full  []tool.Tool
	Tools []tool.Tool
}

// A Spec describes a simple tool.
type Spec struct {
	Name, Description string
	// Full names the tool that it stands for.
	Full    string
	Preview func(context.Context) string
}

// Has reports whether the settings offer a full tool.
func (s *Set) Has(name string) bool {
	_, ok := s.find(name)
	return ok
}

func (s *Set) find(name string) (tool.Tool, bool) {
	if i := slices.IndexFunc(s.Full, func(t tool.Tool) bool { return t.AnswersTo(name) }); i >= 0 {
		return s.Full[i], true
	}
	return tool.Tool{}, false
}

// specFor gives a simple tool the marks of its full one, and makes every guard on that hold for it too.
func specFor(spec Spec, full tool.Tool) tool.Spec {
	made := tool.Spec{
		Name: spec.Name, Description: spec.Description, Preview: spec.Preview,
		Effect: full.Effect, Idempotent: full.Idempotent, OpenWorld: full.OpenWorld, Untrusted: full.Untrusted,
	}
	if spec.Name != full.Name {
		made.Overlaps = []tool.Overlap{tool.Like(full.AllNames()...)}
	}
	return made
}

// Add adds a tool that calls its full one, with the arguments that translate gives.
// It must not pass those that give the full tool the effect of yet another.
func Add[In any](s *Set, spec Spec, translate func(context.Context, In) (Args, error)) {
	full, ok := s.find(spec.Full)
	if !ok {
		return
	}
	t := tool.Tool{Spec: specFor(spec, full)}
	t.Input = tool.Arguments[In]()
	t.Handle = withNotes(func(ctx context.Context, call tool.Call) tool.Result {
		var in In
		if err := json.Unmarshal(call.Arguments, &in); err != nil {
			return tool.ErrorResult(err)
		}
		arguments, err := translate(tool.WithCaller(ctx, call.Caller), in)
		if err != nil {
			return tool.ErrorResult(err)
		}
		call.Tool = full
		call.Arguments = jsontree.Encode(arguments)
		return steps.Repair(full.Handle)(ctx, call) // which also fills in the defaults
	})
	s.Tools = append(s.Tools, t)
}

type notesKey struct{}

func withNotes(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		var notes note.List
		result := next(context.WithValue(ctx, notesKey{}, &notes), call)
		result.Notes.Add(notes...)
		return result
	}
}

// Notes returns where a simple tool's function puts what the model should know beside the answer.
func Notes(ctx context.Context) *note.List { return ctx.Value(notesKey{}).(*note.List) }

// AddText adds a tool with a handler of its own, which words its answer itself.
func AddText[In any](s *Set, spec Spec, answer func(context.Context, In) (string, error)) {
	full, ok := s.find(spec.Full)
	if !ok {
		return
	}
	t := tool.New(specFor(spec, full), func(ctx context.Context, in In) (tool.Content, error) {
		text, err := answer(ctx, in)
		return tool.Content{Text: text}, err
	})
	t.Handle = withNotes(t.Handle)
	s.Tools = append(s.Tools, t)
}

// Quoted lists names for a Preview, as data and in at most room characters.
func Quoted(heading string, names []string, room int) string {
	if len(names) == 0 {
		return ""
	}
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = clip.Abbreviate(name, 60)
	}
	shown := tool.Fit(short, room)
	text := heading + " " + string(jsontree.Encode(shown))
	if more := len(names) - len(shown); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
