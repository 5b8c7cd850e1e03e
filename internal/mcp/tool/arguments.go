package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/near"
)

// A repairer turns the arguments that a model sent into ones that fit a schema.
type repairer struct {
	// strict refuses unknown keys: a tool that changes something must not do
	// it while ignoring part of what it was asked.
	strict bool
}

func (r repairer) arguments(raw json.RawMessage, s *Schema) (map[string]any, error) {
	var value any
	if len(bytes.TrimSpace(raw)) > 0 {
		if err := decodeJSON(raw, &value); err != nil {
			return nil, fmt.Errorf("the arguments are not valid JSON: %w", err)
		}
	}
	if isFiller(value, s) {
		value = map[string]any{}
	}
	given, ok := asObject(value)
	if !ok {
		return nil, fmt.Errorf("the arguments must be a JSON object, not %s", show(value))
	}
	return r.object(given, s, "")
}

// object repairs each property of an object. prefix places it in messages.
func (r repairer) object(given map[string]any, s *Schema, prefix string) (map[string]any, error) {
	if err := r.checkKeys(given, s, prefix); err != nil {
		return nil, err
	}
	repaired := make(map[string]any, len(given))
	if s.Open {
		maps.Copy(repaired, given)
	}
	for _, p := range s.Properties {
		delete(repaired, p.Name)
		value, err := r.property(given, p, prefix)
		if err != nil {
			return nil, err
		}
		if value != nil {
			repaired[p.Name] = value
		}
	}
	return repaired, nil
}

// property returns the repaired value of p, or nil if it has none.
func (r repairer) property(given map[string]any, p *Schema, prefix string) (any, error) {
	name, value := prefix+p.Name, given[p.Name]
	for _, alias := range p.Aliases {
		switch other := given[alias]; {
		case other == nil, value != nil && isFiller(other, p):
		case isFiller(value, p):
			value = other
		case !reflect.DeepEqual(value, other):
			return nil, fmt.Errorf("%q and %q are the same argument; give only %[1]q", name, prefix+alias)
		}
	}
	switch {
	case isGiven(value, p):
		return r.convert(value, p, name)
	case p.Default != "":
		return r.convert(p.Default, p, name)
	case !p.Required:
		return nil, nil
	case value == nil:
		return nil, fmt.Errorf("%q is required: %s", name, p.Description())
	default:
		return nil, fmt.Errorf("%q must not be empty: %s", name, p.Description())
	}
}

func isGiven(value any, p *Schema) bool {
	switch p.Type {
	case "integer", "number", "boolean":
		if p.Required || p.Literal {
			return value != nil && value != ""
		}
	default:
		if p.Literal && (p.Type == "string" && len(p.Enum) == 0 || value != "") {
			return value != nil
		}
	}
	return !isFiller(value, p)
}

// isFiller reports whether value is what a model writes when a grammar or a
// strict mode makes it fill in an argument that it has no use for.
func isFiller(value any, p *Schema) bool {
	if p.Type == "" {
		return value == nil || p.FreeForm && value == ""
	}
	switch v := value.(type) {
	case nil:
		return true
	case bool:
		return !v && p.Type == "boolean" && p.Default == ""
	case json.Number:
		n, err := v.Float64()
		return err == nil && n == 0 && (p.Type == "integer" || p.Type == "number")
	case string:
		if p.Type == "string" {
			return v == ""
		}
		v = strings.TrimSpace(v)
		return v == "" || v == "null" || v == "[]" || v == "{}" || isFiller(json.Number(v), p)
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return false
}

func (r repairer) checkKeys(given map[string]any, s *Schema, prefix string) error {
	owners := map[string]string{}
	for _, p := range s.Properties {
		for _, name := range append([]string{p.Name}, p.Aliases...) {
			owners[name] = p.Name
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if owners[key] != "" || s.Open || given[key] == nil || isBookkeeping(key, given) || slices.Contains(s.Ignored, key) {
			continue
		}
		if meant := near.Names(key, slices.Sorted(maps.Keys(owners)), 1); len(meant) > 0 {
			return fmt.Errorf("unknown argument %s; did you mean %q?", show(prefix+key), prefix+owners[meant[0]])
		}
		if r.strict {
			known := cmp.Or(strings.Join(s.names(), ", "), "none")
			return fmt.Errorf("unknown argument %s, so nothing was done; the known ones are: %s", show(prefix+key), known)
		}
	}
	return nil
}

// isBookkeeping reports whether a client, not the model, put key among the arguments.
func isBookkeeping(key string, given map[string]any) bool {
	switch key {
	case "toolCallId", "tool_call_id", "_meta":
		return true
	case "sessionId", "chatInput", "action":
		// These could be a model's own words, unless they come with a call id.
		return given["toolCallId"] != nil
	}
	return false
}
