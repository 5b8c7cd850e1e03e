// Package tool defines a tool, a call and a result as plain values, and makes a
// typed Go function into a tool with portable schemas. It does not depend on the MCP SDK.
//
// The arguments are a struct with these tags:
//
//	json:"name,omitempty"  the name; without omitempty the argument is required
//	help:"..."             the description; defaults and bounds are added to it
//	default:"50"           used when the argument is not given
//	example:"{...}"        of a map, as JSON; the description shows it in quotes
//	min:"1" max:"9"        bounds of a number, or of the length of a list
//	enum:"a,b"             the values allowed, in any letter case
//	alias:"pattern"        other names that are accepted but not advertised
//	is:"literal"           0, false, "" and [] are values, not filler; a pointer implies it
//	is:"commas"            a comma-separated string, for SplitCommas; a list is accepted too
//	is:"secret"            kept out of the audit log
//	is:"unlisted"          accepted but not advertised, for an argument that models know from other tools
//	is:"json"              a string, for which a list or an object reaches the field's UnmarshalJSON as it is
//
// A map is a free-form object. It is advertised as a JSON string and accepted
// in either form.
package tool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// An Effect says what a tool does to the world. Clients use it to decide when
// to ask the user, and MCP_READ_ONLY to decide what to offer.
type Effect int

// The effects. The zero value is the most cautious.
const (
	Changes Effect = iota // may overwrite or delete
	Adds                  // changes something but destroys nothing
	Reads                 // changes nothing
)

// A Spec is what a tool's author says about it beyond its types.
type Spec struct {
	Name        string
	Description string
	Effect      Effect
	Idempotent  bool     // repeating a call has no further effect
	OpenWorld   bool     // it reaches beyond a closed set of things, as the web does
	Untrusted   bool     // its results hold strangers' text, from which invisible characters are removed
	Aliases     []string // other names that can be called but are not listed
	// Overlaps name the other tools whose effect this one can have.
	Overlaps []Overlap
	// Preview, if set, says what there is to work on just now.
	// It is listed after the description, since some clients show a model nothing else.
	Preview func(context.Context) string
	// Input is derived from the argument struct. Set it only for a tool defined
	// at run time, whose handler then takes a map[string]any.
	Input *Schema
}

// A Tool is ready to be filtered, renamed, documented and served.
type Tool struct {
	Spec
	Output *Schema // nil for a tool that returns Content
	// Definition, if set, is the tool's entry in tools/list as another server wrote it.
	// Its title, icons, annotations and _meta are listed; the rest comes from Spec and Output.
	Definition json.RawMessage
	// RealName is set if the user has given it another name. Logs and questions to a person use it.
	RealName string
	// Prepare, if set, turns the arguments that were sent into those that will run.
	Prepare func(json.RawMessage) (json.RawMessage, error)
	// Handle does the work, at the end of the steps.
	Handle Handler
	// NeedsYes makes the tool wait for the person, as MCP_CONFIRM does.
	NeedsYes bool
	// Refusal, if set, is why the tool will not run.
	Refusal error
}

// New makes a tool of a typed handler. Out is a struct, or Content.
//
// A handler fails by returning an error that says what happened and what to do
// next. Whatever it returns beside the error reaches the model too.
func New[In, Out any](spec Spec, handler func(context.Context, In) (Out, error)) Tool {
	t := Tool{Spec: spec}
	if t.Input == nil {
		t.Input = Arguments[In]()
	}
	if out := reflect.TypeFor[Out](); out != reflect.TypeFor[Content]() {
		t.Output = outputSchema(out, nil)
	}
	t.Handle = func(ctx context.Context, call Call) Result {
		var in In
		decoder := json.NewDecoder(bytes.NewReader(call.Arguments))
		decoder.UseNumber() // so that a 19-digit id loses nothing
		if err := decoder.Decode(&in); err != nil {
			return t.Fail(err)
		}
		out, err := handler(WithCaller(ctx, call.Caller), in)
		err = WithCause(ctx, err)
		if err != nil && reflect.ValueOf(&out).Elem().IsZero() && t.Output.Property("success") == nil {
			return ErrorResult(err)
		}
		if status, ok := any(&out).(interface{ succeed() }); ok && err == nil {
			status.succeed()
		}
		return t.render(out, err)
	}
	return t
}

// Arguments returns the schema of an argument struct.
func Arguments[In any]() *Schema { return inputSchema(reflect.TypeFor[In]()) }

// WithCause adds to a bare "context canceled" the reason for it, such as that the server is shutting down.
func WithCause(ctx context.Context, err error) error {
	cause := context.Cause(ctx)
	if cause != nil && errors.Is(err, ctx.Err()) && !errors.Is(err, cause) {
		return fmt.Errorf("%w: %w", err, cause)
	}
	return err
}

// Renamed returns the tool listed under name, unless that is empty. Its
// former name still works in calls and in MCP_TOOLS.
func (t Tool) Renamed(name string) Tool {
	if name != "" && name != t.Name {
		t.Aliases = append(slices.Clone(t.Aliases), t.Name)
		t.Name = name
	}
	return t
}

// LoggedName is the name under which a person is told of the tool's calls.
func (t Tool) LoggedName() string { return cmp.Or(t.RealName, t.Name) }

// Disabled returns the tool with every call failing for the given reason.
func (t Tool) Disabled(reason error) Tool {
	t.Refusal = reason
	return t
}

// IsRelayed reports whether the tool is another server's.
func (t Tool) IsRelayed() bool { return t.Definition != nil }
