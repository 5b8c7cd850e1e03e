package tool

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// maxExactFloat is the largest whole number that a float64 holds without rounding.
const maxExactFloat = 1<<53 - 1

// convert gives value the type that s asks for, where that loses nothing.
func (r repairer) convert(value any, s *Schema, name string) (any, error) {
	switch s.Type {
	case "string":
		if s.Commas {
			return r.toCommas(value, name)
		}
		return toString(value, s, name)
	case "integer", "number":
		return toNumber(value, s, name)
	case "boolean":
		if b, ok := settings.ParseBool(scalarText(value)); ok {
			return b, nil
		}
		return nil, mismatch(name, "true or false", value)
	case "array":
		return r.toList(value, s, name)
	case "object":
		return r.toObject(value, s, name)
	}
	if str, ok := value.(string); ok && s.FreeForm && (!s.TakesText || strings.IndexAny(strings.TrimSpace(str), "[{") == 0) {
		_ = decodeJSON([]byte(str), &value) // what is not JSON goes on as text, for that server to judge
	}
	return value, nil
}

func toString(value any, s *Schema, name string) (any, error) {
	str := scalarText(value)
	if str == "" && value != "" {
		return nil, mismatch(name, "a string", value)
	}
	if len(s.Enum) == 0 || slices.Contains(s.Enum, str) {
		return str, nil
	}
	for _, allowed := range s.Enum {
		if strings.EqualFold(allowed, strings.TrimSpace(str)) || s.Synonyms[str] == allowed {
			return allowed, nil
		}
	}
	return nil, mismatch(name, "one of "+strings.Join(s.Enum, ", "), value)
}

func (r repairer) toCommas(value any, name string) (any, error) {
	items, err := r.toList(value, &Schema{Items: &Schema{Type: "string"}}, name)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, item := range items.([]any) {
		texts = append(texts, item.(string))
	}
	return strings.Join(texts, ","), nil
}

// SplitCommas returns the items of a comma-separated argument, trimmed, without empty ones.
func SplitCommas(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func toNumber(value any, s *Schema, name string) (any, error) {
	str := strings.TrimSpace(scalarText(value))
	n, err := strconv.ParseFloat(str, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return nil, mismatch(name, "a number", value)
	}
	if err := checkBounds(n, s, name, ""); err != nil {
		return nil, err
	}
	if whole, err := strconv.ParseInt(str, 10, 64); err == nil {
		return json.Number(strconv.FormatInt(whole, 10)), nil
	}
	if s.Type == "integer" && (n != math.Trunc(n) || math.Abs(n) > maxExactFloat) {
		return nil, mismatch(name, "a whole number of at most 18 digits", value)
	}
	return json.Number(formatNumber(n)), nil
}

func (r repairer) toList(value any, s *Schema, name string) (any, error) {
	items, ok := value.([]any)
	if str, isString := value.(string); isString && strings.HasPrefix(strings.TrimSpace(str), "[") {
		ok = decodeJSON([]byte(str), &items) == nil
	}
	if !ok {
		items = []any{value}
	}
	if err := checkBounds(float64(len(items)), s, name, " items long"); err != nil {
		return nil, err
	}
	list := make([]any, len(items))
	for i, item := range items {
		var err error
		if list[i], err = r.convert(item, s.Items, fmt.Sprintf("%s[%d]", name, i)); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (r repairer) toObject(value any, s *Schema, name string) (any, error) {
	object, ok := asObject(value)
	switch {
	case !ok:
		return nil, mismatch(name, "a JSON object", value)
	case !s.FreeForm:
		return r.object(object, s, name+".")
	case s.Items == nil:
		return object, nil
	}
	for key, item := range object {
		var err error
		if object[key], err = r.convert(item, s.Items, name+"."+key); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func asObject(value any) (map[string]any, bool) {
	object, ok := value.(map[string]any)
	if str, isString := value.(string); isString {
		ok = decodeJSON([]byte(str), &object) == nil && object != nil
	}
	return object, ok
}

// scalarText returns a string, number or boolean as text, and "" for anything else.
func scalarText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case json.Number:
		return v.String()
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

func checkBounds(n float64, s *Schema, name, unit string) error {
	if s.Min != nil && n < *s.Min {
		return fmt.Errorf("%q must be at least %s%s, not %g", name, formatNumber(*s.Min), unit, n)
	}
	if s.Max != nil && n > *s.Max {
		return fmt.Errorf("%q must be at most %s%s, not %g", name, formatNumber(*s.Max), unit, n)
	}
	return nil
}

func mismatch(name, want string, value any) error {
	return fmt.Errorf("%q must be %s, not %s", name, want, show(value))
}

// show quotes a value for a message. The inside of a list or object stays out,
// since it may hold a credential.
func show(value any) string {
	switch v := value.(type) {
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	case string:
		return string(encode(Abbreviate(v, 60)))
	}
	return Abbreviate(string(encode(value)), 60)
}
