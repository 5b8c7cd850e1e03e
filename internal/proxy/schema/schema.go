// Package schema makes the input schemas of other servers portable.
package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// Bounds on a foreign schema, whose references could otherwise multiply without end. What lies beyond is free-form.
const (
	maxSchemaDepth = 8
	maxSchemaNodes = 2000
	maxHelp        = 4000
)

// Parse makes another server's input schema portable. What that cannot
// express is said in the description, and a value of no single type becomes a
// string that may hold any JSON. Defaults are only described, since that server applies them.
func Parse(root *jsontree.Node) *tool.Schema {
	p := schemaParser{root: root}
	s := &tool.Schema{Type: "object", Foreign: true}
	top := p.flatten(root, nil, 0)
	p.properties(s, top, 0)
	if len(alternatives(top.Node)) > 0 {
		s.Help = p.shape(top.Node, "anyOf", "oneOf")
	}
	s.SecretKeys = secretKeys(root)
	return s
}

type schemaParser struct {
	root  *jsontree.Node
	nodes int
}

// A flat schema has its reference, its allOf and a lone alternative merged in.
type flat struct {
	*jsontree.Node
	// within are the references that were followed to get here. One that comes again marks a recursive type.
	within    []string
	recursive bool
	nullable  bool
}

func (p *schemaParser) flatten(n *jsontree.Node, within []string, depth int) flat {
	merged := flat{Node: jsontree.NewObject(), within: within}
	p.nodes++
	if !n.Is(jsontree.Object) || depth > maxSchemaDepth || p.nodes > maxSchemaNodes {
		return merged
	}
	parts := slices.Clone(n.List("allOf"))
	if reference := n.Text("$ref"); reference != "" {
		merged.recursive = slices.Contains(within, reference)
		merged.within = append(slices.Clip(within), reference)
		parts = append(parts, p.lookUp(reference))
	}
	options := alternatives(n)
	merged.nullable = len(options) < len(n.List("anyOf"))+len(n.List("oneOf"))
	merged.merge(n)
	if len(options) == 1 {
		parts = append(parts, options[0])
		merged.Children = slices.DeleteFunc(merged.Children, func(c *jsontree.Node) bool { return c.Key == "anyOf" || c.Key == "oneOf" })
	}
	for _, part := range parts {
		inner := p.flatten(part, merged.within, depth+1)
		merged.merge(inner.Node)
		merged.within = inner.within
		merged.recursive = merged.recursive || inner.recursive
		merged.nullable = merged.nullable || inner.nullable
	}
	return merged
}

func (f flat) merge(from *jsontree.Node) {
	for _, child := range from.Children[:min(len(from.Children), maxSchemaNodes)] {
		switch have := f.Get(child.Key); {
		case have == nil:
			f.Children = append(f.Children, child.Named(child.Key))
		case child.Key == "properties" || child.Key == "required":
			have.Children = append(have.Children, child.Children...)
		}
	}
}

// lookUp follows a reference within the schema. It is nil for any other.
func (p *schemaParser) lookUp(reference string) *jsontree.Node {
	path, local := strings.CutPrefix(reference, "#")
	if !local {
		return nil
	}
	at := p.root
	for _, key := range strings.Split(path, "/")[1:] {
		if i, err := strconv.Atoi(key); err == nil && at.Is(jsontree.Array) && i >= 0 && i < len(at.Children) {
			at = at.Children[i]
		} else {
			at = at.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
		}
	}
	return at
}

// alternatives leaves out null, which is no reason to give up a single type.
func alternatives(n *jsontree.Node) []*jsontree.Node {
	all := slices.Concat(n.List("anyOf"), n.List("oneOf"))
	return slices.DeleteFunc(all, func(option *jsontree.Node) bool { return option.Text("type") == "null" })
}

func (p *schemaParser) parse(source *jsontree.Node, within []string, depth int) *tool.Schema {
	n := p.flatten(source, within, depth)
	s := &tool.Schema{}
	types, values := p.possibilities(n, depth)
	s.Nullable = n.nullable || slices.Contains(types, "null") || n.Text("nullable") == "true"
	types = slices.DeleteFunc(types, func(name string) bool { return name == "null" })
	if len(types) == 1 {
		s.Type = types[0]
	}
	var shape string
	switch s.Type {
	case "string":
		s.Enum = values
		values = nil
	case "array":
		s.Items = p.parse(n.Get("items"), n.within, depth+1)
		shape = p.shape(n.Node, "prefixItems", "anyOf", "oneOf")
	case "object":
		if !n.recursive {
			p.properties(s, n, depth)
		}
		if len(s.Properties) == 0 || s.Open || len(alternatives(n.Node)) > 0 {
			s = &tool.Schema{Type: "object", FreeForm: true, Nullable: s.Nullable}
			shape = p.shape(n.Node, "properties", "required", "additionalProperties", "patternProperties", "anyOf", "oneOf")
		}
	case "integer", "number":
		s.Min = number(n.Get("minimum"))
		s.Max = number(n.Get("maximum"))
	case "boolean":
	default:
		s.Type = ""
		s.FreeForm = true
		s.TakesText = len(types) == 0 || slices.Contains(types, "string")
		shape = p.shape(n.Node, "type", "items", "properties", "required", "anyOf", "oneOf")
	}
	help := clip.Abbreviate(cmp.Or(n.Text("description"), n.Text("title")), maxHelp)
	s.Help = strings.TrimSpace(help + remarks(n.Node, values, s.Nullable) + " " + shape)
	// Nobody has said whether a zero or a false is filler, so it is taken at its word wherever it is allowed.
	allowsZero := (s.Min == nil || *s.Min <= 0) && n.Text("exclusiveMinimum") != "0"
	s.Literal = s.Type == "boolean" || (s.Type == "integer" || s.Type == "number") && allowsZero
	return s
}

// possibilities returns the types that a value may have and, if they are all listed, the values.
func (p *schemaParser) possibilities(n flat, depth int) (types, values []string) {
	listed := n.List("enum")
	if constant := n.Get("const"); constant != nil {
		listed = []*jsontree.Node{constant}
	}
	types = append(types, n.Text("type"))
	for _, name := range n.List("type") {
		types = append(types, name.Value)
	}
	for _, value := range listed {
		if value.Kind == jsontree.Null {
			types = append(types, "null")
			continue
		}
		values = append(values, value.Value)
		if n.Get("type") == nil {
			types = append(types, typeOf(value))
		}
	}
	if n.Get("type") == nil && n.Get("properties") != nil {
		types = append(types, "object")
	}
	allListed := true
	for _, option := range alternatives(n.Node) {
		moreTypes, moreValues := p.possibilities(p.flatten(option, n.within, depth+1), depth+1)
		types = append(types, moreTypes...)
		values = append(values, moreValues...)
		allListed = allListed && len(moreValues) > 0
	}
	if !allListed {
		values = nil
	}
	slices.Sort(types)
	return slices.DeleteFunc(slices.Compact(types), func(name string) bool { return name == "" }), values
}

func typeOf(value *jsontree.Node) string {
	names := map[jsontree.Kind]string{
		jsontree.Bool: "boolean", jsontree.Number: "number", jsontree.String: "string", jsontree.Array: "array", jsontree.Object: "object",
	}
	return names[value.Kind]
}

// properties takes those of n, and as optional ones those of its alternatives.
func (p *schemaParser) properties(s *tool.Schema, n flat, depth int) {
	declared := slices.Clone(n.List("properties"))
	for _, option := range alternatives(n.Node) {
		declared = append(declared, p.flatten(option, n.within, depth+1).List("properties")...)
	}
	for _, property := range declared[:min(len(declared), maxSchemaNodes)] {
		if s.Property(property.Key) != nil {
			continue
		}
		inner := p.parse(property, n.within, depth+1)
		inner.Name = property.Key
		inner.Help = cmp.Or(inner.Help, strings.ReplaceAll(property.Key, "_", " "))
		inner.Required = property.Get("default") == nil && holds(n.List("required"), property.Key)
		inner.Literal = inner.Literal || inner.Required
		s.Properties = append(s.Properties, inner)
	}
	// A schema that names no property can only mean "any", and one that names some is taken to have named all.
	more := n.Get("additionalProperties")
	s.Open = n.Get("patternProperties") != nil || more == nil && len(declared) == 0 || more != nil && more.Value != "false"
}

func number(n *jsontree.Node) *float64 {
	if n == nil {
		return nil
	}
	// Generators put the range of their own number type here, which tells a model nothing.
	const largest = 1<<53 - 1
	if value, err := strconv.ParseFloat(n.Value, 64); err == nil && -largest < value && value < largest {
		return &value
	}
	return nil
}

// secretKeys lists the properties that the schema marks as passwords.
func secretKeys(root *jsontree.Node) (keys []string) {
	root.Each(func(n *jsontree.Node) {
		if n.Key != "" && (n.Text("format") == "password" || n.Text("writeOnly") == "true") {
			keys = append(keys, n.Key)
		}
	})
	return keys
}

func holds(list []*jsontree.Node, value string) bool {
	return slices.ContainsFunc(list, func(item *jsontree.Node) bool { return item.Value == value })
}
