package steps

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxExactFloat is the largest whole number that a float64 holds without rounding.
const maxExactFloat = 1<<53 - 1

// convert gives value the type that s asks for, where that loses nothing.
func (r *repairer) convert(value *jsontree.Node, s *tool.Schema, name string) (*jsontree.Node, error) {
	if value.Kind == jsontree.Null && r.foreign {
		return value, nil
	}
	switch s.Type {
	case "string":
		if s.Commas {
			return r.toCommas(value, name)
		}
		if s.KeepsJSON && (value.Kind == jsontree.Array || value.Kind == jsontree.Object) {
			return value, nil
		}
		return toString(value, s, name)
	case "integer", "number":
		return toNumber(value, s, name)
	case "boolean":
		if b, ok := settings.ParseBool(value.Value); ok {
			return &jsontree.Node{Kind: jsontree.Bool, Value: strconv.FormatBool(b)}, nil
		}
		return nil, mismatch(name, "true or false", value)
	case "array":
		return r.toList(value, s, name)
	case "object":
		return r.toObject(value, s, name)
	}
	if s.TakesText {
		return decoded(value), nil
	}
	if value.Kind == jsontree.String && s.FreeForm {
		// What is not JSON goes on as text, for that server to judge.
		if inner, err := jsontree.Parse([]byte(value.Value)); err == nil {
			return inner, nil
		}
	}
	return value, nil
}

// decoded returns the list or object that was sent as a JSON string, or else value itself.
func decoded(value *jsontree.Node) *jsontree.Node {
	if inner := jsontree.ParseContainer(value.Value); inner != nil {
		return inner
	}
	return value
}

func toString(value *jsontree.Node, s *tool.Schema, name string) (*jsontree.Node, error) {
	if value.Kind == jsontree.Null || value.Kind == jsontree.Array || value.Kind == jsontree.Object {
		return nil, mismatch(name, "a string", value)
	}
	text := value.Value
	if len(s.Enum) == 0 || slices.Contains(s.Enum, text) {
		return jsontree.NewString(text), nil
	}
	for _, allowed := range s.Enum {
		synonym, isSynonym := s.Synonyms[text]
		if strings.EqualFold(allowed, strings.TrimSpace(text)) || isSynonym && synonym == allowed {
			return jsontree.NewString(allowed), nil
		}
	}
	return nil, mismatch(name, "one of "+strings.Join(s.Enum, ", "), value)
}

func (r *repairer) toCommas(value *jsontree.Node, name string) (*jsontree.Node, error) {
	list, err := r.toList(value, &tool.Schema{Items: &tool.Schema{Type: "string"}}, name)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, item := range list.Children {
		texts = append(texts, item.Value)
	}
	return jsontree.NewString(strings.Join(texts, ",")), nil
}

func toNumber(value *jsontree.Node, s *tool.Schema, name string) (*jsontree.Node, error) {
	text := strings.TrimSpace(value.Value)
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return nil, mismatch(name, "a number", value)
	}
	if err := checkBounds(n, s, name, ""); err != nil {
		return nil, err
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return &jsontree.Node{Kind: jsontree.Number, Value: strconv.FormatInt(whole, 10)}, nil
	}
	if s.Type == "number" && value.Kind == jsontree.Number {
		return value, nil // with all its digits
	}
	if s.Type == "integer" && (n != math.Trunc(n) || math.Abs(n) > maxExactFloat) {
		return nil, mismatch(name, "a whole number of at most 18 digits", value)
	}
	return &jsontree.Node{Kind: jsontree.Number, Value: formatNumber(n)}, nil
}

func (r *repairer) toList(value *jsontree.Node, s *tool.Schema, name string) (*jsontree.Node, error) {
	items := []*jsontree.Node{value}
	if list := decoded(value); list.Kind == jsontree.Array {
		items = list.Children
	}
	if err := checkBounds(float64(len(items)), s, name, " items long"); err != nil {
		return nil, err
	}
	list := &jsontree.Node{Kind: jsontree.Array}
	for i, item := range items {
		converted, err := r.convert(item, s.Items, fmt.Sprintf("%s[%d]", name, i))
		if err != nil {
			return nil, err
		}
		list.Children = append(list.Children, converted)
	}
	return list, nil
}

func (r *repairer) toObject(value *jsontree.Node, s *tool.Schema, name string) (*jsontree.Node, error) {
	object := decoded(value)
	switch {
	case object.Kind != jsontree.Object:
		return nil, mismatch(name, "a JSON object", value)
	case !s.FreeForm:
		return r.object(object, s, name+".")
	case s.Items == nil:
		return object, nil
	}
	for i, member := range object.Children {
		converted, err := r.convert(member, s.Items, name+"."+member.Key)
		if err != nil {
			return nil, err
		}
		object.Children[i] = converted.Named(member.Key)
	}
	return object, nil
}

func checkBounds(n float64, s *tool.Schema, name, unit string) error {
	if s.Min != nil && n < *s.Min {
		return fmt.Errorf("%q must be at least %s%s, not %g", name, formatNumber(*s.Min), unit, n)
	}
	if s.Max != nil && n > *s.Max {
		return fmt.Errorf("%q must be at most %s%s, not %g", name, formatNumber(*s.Max), unit, n)
	}
	return nil
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func mismatch(name, want string, value *jsontree.Node) error {
	return fmt.Errorf("%q must be %s, not %s", name, want, show(value))
}

// show words a value for a message. The inside of a list or object stays out, since it may hold a credential.
func show(value *jsontree.Node) string {
	switch value.Kind {
	case jsontree.Array:
		return "a list"
	case jsontree.Object:
		return "an object"
	case jsontree.String:
		return quote(value.Value)
	default:
		return clip.Abbreviate(value.Value, maxQuoted)
	}
}

const maxQuoted = 60

func quote(text string) string { return string(jsontree.Encode(clip.Abbreviate(text, maxQuoted))) }
