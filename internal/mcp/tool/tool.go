// Package tool makes a typed Go function into a tool: a value that holds its
// portable schemas, repairs the arguments that models send, and renders a
// bounded result. It does not depend on the MCP SDK.
//
// The arguments are a struct with these tags:
//
//	json:"name,omitempty"  the name; without omitempty the argument is required
//	help:"..."             the description; defaults and bounds are added to it
//	default:"50"           used when the argument is not given
//	min:"1" max:"9"        bounds of a number, or of the length of a list
//	enum:"a,b"             the values allowed, in any letter case
//	alias:"pattern"        other names that are accepted but not advertised
//	is:"literal"           0, false, "" and [] are values, not filler; a pointer implies it
//	is:"commas"            a comma-separated string, for SplitCommas; a list is accepted too
//	is:"secret"            kept out of the audit log
//
// A map is a free-form object. It is advertised as a JSON string and accepted
// in either form.
package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"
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
	Aliases     []string // other names that can be called but are not listed
	// Input is derived from the argument struct. Set it only for a tool defined
	// at run time, whose handler then takes a map[string]any.
	Input *Schema
}

// A Tool is ready to be filtered, renamed, documented and served.
type Tool struct {
	Spec
	Output *Schema // nil for a tool that returns Content
	// Gate, if set, is asked before anything else is done for a call.
	Gate func(context.Context) error
	// Done, if set, is told of each call.
	Done func(context.Context, Result, time.Duration)

	handle  func(ctx context.Context, args map[string]any) (any, error)
	forward func(context.Context, json.RawMessage) (Result, error) // instead, for a Relay
}

// New makes a tool of a handler. Out is a struct, or Content.
//
// A handler fails by returning an error that says what happened and what to do
// next. Whatever it returns beside the error reaches the model too.
func New[In, Out any](spec Spec, handler func(context.Context, In) (Out, error)) Tool {
	t := Tool{Spec: spec}
	if t.Input == nil {
		t.Input = inputSchema(reflect.TypeFor[In]())
	}
	if out := reflect.TypeFor[Out](); out != reflect.TypeFor[Content]() {
		t.Output = outputSchema(out, nil)
	}
	t.handle = func(ctx context.Context, args map[string]any) (any, error) {
		var in In
		if err := decodeJSON(encode(args), &in); err != nil {
			return nil, err
		}
		out, err := handler(ctx, in)
		if err != nil && reflect.ValueOf(&out).Elem().IsZero() && t.Output.Property("success") == nil {
			return nil, err
		}
		if status, ok := any(&out).(interface{ succeed() }); ok && err == nil {
			status.succeed()
		}
		return out, err
	}
	return t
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

// Disabled returns the tool with every call failing for the given reason.
func (t Tool) Disabled(reason error) Tool {
	t.handle, t.forward = func(context.Context, map[string]any) (any, error) { return nil, reason }, nil
	return t
}

// decodeJSON keeps numbers as their text, so that a 19-digit id loses nothing.
func decodeJSON(data []byte, into any) error {
	if !json.Valid(data) {
		return json.Unmarshal(data, into) // for its error
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// encode is for values that always have a JSON form.
func encode(v any) []byte {
	data, _ := marshal(v)
	return data
}

// marshal writes compact JSON with <, > and & as themselves.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}
