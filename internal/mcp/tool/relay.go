package tool

import (
	"context"
	"encoding/json"
	"reflect"
	"unicode/utf8"
)

// Relay makes a tool whose work another server does. Its arguments are repaired
// unless spec.Input is Verbatim, and its result is only bounded.
func Relay(spec Spec, output *Schema, forward func(context.Context, json.RawMessage) (Result, error)) Tool {
	return Tool{Spec: spec, Output: output, forward: forward}
}

func (r *Runner) relay(ctx context.Context, t Tool, arguments json.RawMessage) (any, error) {
	if t.Input.Verbatim == nil {
		args, err := repairer{strict: t.Effect != Reads}.arguments(arguments, t.Input)
		if err != nil {
			return nil, err
		}
		arguments = encode(args)
	}
	result, err := t.forward(ctx, arguments)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// bound fits a result from elsewhere to the limit. JSON stays JSON where it can.
func (r *Runner) bound(result Result) Result {
	fit := func(data []byte) []byte {
		if utf8.RuneCount(data) <= int(r.Limit) {
			return data
		}
		if data[0] != '{' || !json.Valid(data) {
			return nil
		}
		return shrink(parseNode(data), int(r.Limit))
	}
	result.Text = r.Redactor.Text(result.Text)
	if text := fit([]byte(result.Text)); text != nil {
		result.Text = string(text)
	}
	result.Text = cutMiddle(result.Text, int(r.Limit))
	if result.Structured != nil {
		if result.Structured = fit([]byte(r.Redactor.Text(string(result.Structured)))); !json.Valid(result.Structured) {
			result.Structured = nil
		}
	}
	return result
}

// Arguments returns the schema of an argument struct, for the Spec of a Relay.
func Arguments[In any]() *Schema { return inputSchema(reflect.TypeFor[In]()) }
