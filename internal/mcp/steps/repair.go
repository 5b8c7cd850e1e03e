package steps

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// maxNamed is how many arguments a note names.
const maxNamed = 10

// Repair turns the arguments that a model sent into ones that fit the tool's schema, and notes what it left out.
func Repair(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		input := call.Tool.Input
		if input.Verbatim != nil {
			return next(ctx, call)
		}
		r := &repairer{changes: call.Tool.Effect != tool.Reads, foreign: input.Foreign}
		repaired, err := r.arguments(call.Arguments, input)
		if err != nil {
			return call.Tool.Fail(err)
		}
		call.Arguments = repaired.JSON()
		result := next(ctx, call)
		if len(r.ignored) > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf("Ignored %s; the arguments are: %s.", someOf(r.ignored), known(input)))
		}
		if len(r.empty) > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf("Taken as not given, being empty: %s.", someOf(r.empty)))
		}
		return result
	}
}

// RepairAll repairs arguments outside the chain. Since nothing can be noted there, it refuses every unknown key.
func RepairAll(arguments []byte, input *tool.Schema) (*jsontree.Node, error) {
	r := &repairer{changes: true}
	return r.arguments(arguments, input)
}

func someOf(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxNamed)] {
		shown = append(shown, quote(name))
	}
	if len(names) > maxNamed {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-maxNamed))
	}
	return strings.Join(shown, ", ")
}

func known(s *tool.Schema) string { return cmp.Or(strings.Join(s.Names(), ", "), "none") }

// A repairer works on the arguments of one call.
type repairer struct {
	// changes refuses unknown keys: a tool must not change something while ignoring part of what it was asked.
	changes bool
	// foreign is set for another server's tool, to which null or an empty value may mean "clear this".
	foreign bool

	ignored []string // the unknown keys
	empty   []string // the arguments of a foreign tool that were taken as filler
}

func (r *repairer) arguments(raw []byte, s *tool.Schema) (*jsontree.Node, error) {
	var value *jsontree.Node
	if len(bytes.TrimSpace(raw)) > 0 {
		var err error
		value, err = jsontree.Parse(raw)
		if err != nil {
			return nil, fmt.Errorf("the arguments are not valid JSON: %w", err)
		}
	}
	if isFiller(value, s) {
		value = jsontree.NewObject()
	}
	given := decoded(value)
	if given.Kind != jsontree.Object {
		return nil, fmt.Errorf("the arguments must be a JSON object, not %s", show(value))
	}
	return r.object(given, s, "")
}

// object repairs each property of an object, and keeps them in the order given. prefix places it in messages.
func (r *repairer) object(object *jsontree.Node, s *tool.Schema, prefix string) (*jsontree.Node, error) {
	given := make(map[string]*jsontree.Node, len(object.Children))
	for _, member := range object.Children {
		given[member.Key] = member
	}
	owners := propertiesByKey(s)
	if err := r.checkKeys(object, given, owners, s, prefix); err != nil {
		return nil, err
	}
	values := map[*tool.Schema]*jsontree.Node{}
	for _, p := range s.Properties {
		value, err := r.property(given, p, prefix)
		if err != nil {
			return nil, err
		}
		values[p] = value
	}
	repaired := jsontree.NewObject()
	add := func(p *tool.Schema) {
		if values[p] != nil {
			repaired.Children = append(repaired.Children, values[p].Named(p.Name))
			delete(values, p)
		}
	}
	for _, member := range object.Children {
		if p := owners[member.Key]; p != nil {
			add(p)
		} else if s.Open && (r.foreign || !isBookkeeping(member.Key, given)) {
			repaired.Children = append(repaired.Children, member)
		}
	}
	for _, p := range s.Properties {
		add(p) // the defaults
	}
	return repaired, nil
}

// property returns the repaired value of p, or nil if it has none.
func (r *repairer) property(given map[string]*jsontree.Node, p *tool.Schema, prefix string) (*jsontree.Node, error) {
	name := prefix + p.Name
	value := given[p.Name]
	for _, alias := range p.Aliases {
		switch other := given[alias]; {
		case isNull(other), !isNull(value) && isFiller(other, p):
		case isFiller(value, p):
			value = other
		case !bytes.Equal(value.JSON(), other.JSON()):
			return nil, fmt.Errorf("%q and %q are the same argument; give only %[1]q", name, prefix+alias)
		}
	}
	switch {
	case value.Is(jsontree.Null) && r.foreign && (p.Nullable || r.changes):
		return value, nil
	case isGiven(value, p):
		return r.convert(value, p, name)
	case p.Default != "":
		return r.convert(jsontree.NewString(p.Default), p, name)
	case p.Required && isNull(value):
		return nil, fmt.Errorf("%q is required: %s", name, p.Description())
	case p.Required:
		return nil, fmt.Errorf("%q must not be empty: %s", name, p.Description())
	}
	if value != nil && r.foreign {
		r.empty = append(r.empty, name)
	}
	return nil, nil
}

func isNull(value *jsontree.Node) bool { return value == nil || value.Kind == jsontree.Null }

func isEmptyString(value *jsontree.Node) bool { return value.Is(jsontree.String) && value.Value == "" }

func isGiven(value *jsontree.Node, p *tool.Schema) bool {
	switch p.Type {
	case "integer", "number", "boolean":
		if p.Required || p.Literal {
			return !isNull(value) && !isEmptyString(value)
		}
	default:
		takesAnyText := p.Type == "string" && len(p.Enum) == 0
		if p.Literal && (takesAnyText || !isEmptyString(value)) {
			return !isNull(value)
		}
	}
	return !isFiller(value, p)
}

// isFiller reports whether value is what a model writes when a grammar or a
// strict mode makes it fill in an argument that it has no use for.
func isFiller(value *jsontree.Node, p *tool.Schema) bool {
	switch {
	case isNull(value):
		return true
	case p.Type == "":
		return p.FreeForm && isEmptyString(value)
	case value.Kind == jsontree.Array, value.Kind == jsontree.Object:
		return len(value.Children) == 0
	case value.Kind == jsontree.Bool:
		return value.Value == "false" && p.Type == "boolean" && p.Default == ""
	case p.Type == "string":
		return value.Value == ""
	}
	text := strings.TrimSpace(value.Value)
	if slices.Contains([]string{"", "null", "[]", "{}"}, text) {
		return true
	}
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && number == 0 && (p.Type == "integer" || p.Type == "number")
}
