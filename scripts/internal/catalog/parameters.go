package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/tool"
)

// definition is a parameter as it is written, in mcpd's spellings and in JSON Schema's.
type definition struct {
	Name         string               `yaml:"name"`
	Description  string               `yaml:"description"`
	Required     bool                 `yaml:"required"`
	Type         yaml.Node            `yaml:"type"`
	ValueType    yaml.Node            `yaml:"value_type"`
	Default      yaml.Node            `yaml:"default"`
	DefaultValue yaml.Node            `yaml:"default_value"`
	Enum         []string             `yaml:"enum"`
	Size         bounds               `yaml:"size"`
	Bounds       bounds               `yaml:",inline"`
	Minimum      *float64             `yaml:"minimum"`
	Maximum      *float64             `yaml:"maximum"`
	Unknown      map[string]yaml.Node `yaml:",inline"`
}

type bounds struct {
	Min *float64 `yaml:"min"`
	Max *float64 `yaml:"max"`
}

func (b bounds) contain(n float64) bool {
	return (b.Min == nil || n >= *b.Min) && (b.Max == nil || n <= *b.Max)
}

func (b bounds) String() string {
	var parts []string
	if b.Min != nil {
		parts = append(parts, fmt.Sprintf("at least %g", *b.Min))
	}
	if b.Max != nil {
		parts = append(parts, fmt.Sprintf("at most %g", *b.Max))
	}
	return strings.Join(parts, " and ")
}

// A Parameter is a named, typed argument of a script.
type Parameter struct {
	*tool.Schema
	length   bounds // of a string
	fallback any    // the default
	unknown  []string
}

// Parameters are written as an object from name to definition, or as a list of definitions with names.
type Parameters []Parameter

// UnmarshalYAML keeps the order in which they are written.
func (ps *Parameters) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return errors.New("the parameters must be an object from name to definition")
	}
	step := 1
	if node.Kind == yaml.MappingNode {
		step = 2 // a name, then its definition
	}
	for item := range slices.Chunk(node.Content, step) {
		var d definition
		err := decode(item[step-1], &d)
		if node.Kind == yaml.MappingNode {
			d.Name = cmp.Or(item[0].Value, d.Name)
		}
		var p Parameter
		if err == nil {
			p, err = d.build()
		}
		if err == nil && slices.ContainsFunc(*ps, func(other Parameter) bool { return other.Name == p.Name }) {
			err = errors.New("it is declared twice")
		}
		if err != nil {
			return fmt.Errorf("parameter %q: %w", d.Name, err)
		}
		*ps = append(*ps, p)
	}
	return nil
}

func firstGiven(a, b yaml.Node) *yaml.Node {
	if a.IsZero() {
		return &b
	}
	return &a
}

func (d definition) build() (Parameter, error) {
	s := &tool.Schema{Name: d.Name, Help: cmp.Or(d.Description, d.Name), Required: d.Required, Enum: d.Enum}
	p := Parameter{Schema: s, unknown: slices.Sorted(maps.Keys(d.Unknown))}
	if d.Name == "" || strings.ContainsAny(d.Name, "=\x00") {
		return p, errors.New("it needs a name that a variable can have")
	}
	if err := p.setType(firstGiven(d.ValueType, d.Type)); err != nil {
		return p, err
	}
	size := bounds{cmp.Or(d.Size.Min, d.Bounds.Min, d.Minimum), cmp.Or(d.Size.Max, d.Bounds.Max, d.Maximum)}
	if size.Min != nil && !size.contain(*size.Min) {
		return p, errors.New("min is more than max")
	}
	switch s.Type {
	case "string":
		p.length = size
		s.Literal = d.Required
		if size != (bounds{}) {
			s.Help += " (" + size.String() + " characters)"
		}
	case "integer", "number", "array":
		// Where 0 cannot be meant, it is a model's filler.
		s.Min = size.Min
		s.Max = size.Max
		s.Literal = size.contain(0)
	case "":
		s.FreeForm, s.TakesText = true, true // some clients refuse a schema with no type
	default:
		s.Literal = true
	}
	return p, p.setDefault(firstGiven(d.DefaultValue, d.Default))
}

func (p *Parameter) setType(node *yaml.Node) error {
	name := strings.ToLower(node.Value)
	if node.Kind == yaml.MappingNode {
		var choice struct{ Enum []string }
		if err := decode(node, &choice); err != nil || len(choice.Enum) == 0 {
			return errors.New("an enum must be a list of strings, and not empty")
		}
		p.Enum = choice.Enum
	}
	switch {
	case len(p.Enum) > 0 && (name == "" || name == "string" || name == "enum"):
		p.Type = "string"
	case len(p.Enum) > 0:
		return errors.New("only a string can have an enum")
	case name == "string", name == "integer", name == "number", name == "boolean":
		p.Type = name
	case name == "float":
		p.Type = "number"
	case name == "array":
		p.Type = name
		p.Items = &tool.Schema{Type: "string"}
	case name == "object":
		p.Type = name
		p.FreeForm = true
	case name != "any" && !node.IsZero():
		return fmt.Errorf("the type must be string, integer, number, float, boolean, array, object or any, not %q", node.Value)
	}
	return nil
}

func (p *Parameter) setDefault(node *yaml.Node) error {
	if node.IsZero() || node.ShortTag() == "!!null" {
		return nil
	}
	if err := decode(node, &p.fallback); err != nil {
		return err
	}
	if p.Type == "string" && node.Kind == yaml.ScalarNode {
		p.fallback = node.Value // as written: 1.10 is not 1.1
	}
	if _, err := json.Marshal(p.fallback); err != nil || !p.admits(p.fallback) {
		return fmt.Errorf("the default %q does not fit its type or bounds", node.Value)
	}
	p.Required = false
	if p.Type == "" {
		p.Help += " (default " + asText(p.fallback) + ")" // Default would turn it into a string
	} else {
		p.Default = asText(p.fallback)
	}
	return nil
}

// admits reports whether a default fits the parameter's type and bounds. A parameter without a type takes anything.
func (p Parameter) admits(value any) bool {
	if p.Type == "" {
		return true
	}
	switch value := value.(type) {
	case string:
		return p.Type == "string" && (len(p.Enum) == 0 || slices.Contains(p.Enum, value)) &&
			(value == "" || p.length.contain(float64(utf8.RuneCountInString(value))))
	case int:
		return (p.Type == "integer" || p.Type == "number") && bounds{p.Min, p.Max}.contain(float64(value))
	case float64:
		return p.Type == "number" && bounds{p.Min, p.Max}.contain(value)
	case bool:
		return p.Type == "boolean"
	case []any:
		return p.Type == "array"
	}
	return p.Type == "object"
}

// Schema returns the input of a tool that takes the parameters.
func (ps Parameters) Schema() *tool.Schema {
	input := &tool.Schema{Type: "object"}
	for _, p := range ps {
		input.Properties = append(input.Properties, p.Schema)
	}
	return input
}

// Bind turns arguments that fit Schema into what a script gets: a variable each, and one JSON object.
func (ps Parameters) Bind(args map[string]any) (env []string, object []byte, err error) {
	values := map[string]any{}
	for _, p := range ps {
		value, given := args[p.Name]
		if text, ok := value.(string); ok && text != p.fallback && !p.length.contain(float64(utf8.RuneCountInString(text))) {
			return nil, nil, fmt.Errorf("%q must have %s characters", p.Name, p.length)
		}
		if !given {
			value = p.fallback
		}
		// One that is left out is set too, so that no variable of the server's stands in for it.
		values[p.Name] = value
		env = append(env, p.Name+"="+asText(value))
	}
	return env, []byte(encode(values) + "\n"), nil
}

func asText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return encode(value)
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON, or setDefault has checked it
	return strings.TrimSuffix(text.String(), "\n")
}
