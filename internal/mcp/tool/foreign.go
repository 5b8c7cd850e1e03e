package tool

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Bounds on a foreign schema, whose references could otherwise multiply without end. What lies beyond is free-form.
const (
	maxSchemaDepth = 8
	maxSchemaNodes = 2000
	maxHelp        = 1000
)

// ParseSchema makes another server's input schema portable. What it cannot
// express becomes a string that may hold any JSON. Defaults are only described,
// since that server applies them.
func ParseSchema(data json.RawMessage) *Schema {
	if !json.Valid(data) {
		data = []byte("{}")
	}
	p := schemaParser{root: parseNode(data)}
	s := &Schema{Type: "object"}
	p.properties(s, p.flatten(p.root, 0), 0)
	return s
}

type schemaParser struct {
	root  *node
	nodes int
}

func (n *node) list(key string) []*node {
	if child := n.get(key); child != nil {
		return child.children
	}
	return nil
}

func (n *node) text(key string) string {
	if child := n.get(key); child != nil {
		return child.value
	}
	return ""
}

// flatten returns n with its reference, its allOf and a lone alternative merged in.
func (p *schemaParser) flatten(n *node, depth int) *node {
	merged := &node{kind: objectNode}
	if p.nodes++; n == nil || depth > maxSchemaDepth || p.nodes > maxSchemaNodes {
		return merged
	}
	parts := slices.Clone(n.list("allOf"))
	if path, ok := strings.CutPrefix(n.text("$ref"), "#"); ok {
		parts = append(parts, p.lookUp(path))
	}
	if options := alternatives(n); len(options) == 1 {
		parts = append(parts, options[0])
	}
	add := func(from *node) {
		for _, child := range from.children {
			switch have := merged.get(child.key); {
			case have == nil:
				merged.children = append(merged.children, &node{kind: child.kind, key: child.key, value: child.value, children: slices.Clone(child.children)})
			case child.key == "properties" || child.key == "required":
				have.children = append(have.children, child.children...)
			}
		}
	}
	add(n)
	if len(alternatives(n)) == 1 {
		merged.children = slices.DeleteFunc(merged.children, func(c *node) bool { return c.key == "anyOf" || c.key == "oneOf" })
	}
	for _, part := range parts {
		add(p.flatten(part, depth+1))
	}
	return merged
}

func (p *schemaParser) lookUp(path string) *node {
	at := p.root
	for _, key := range strings.Split(path, "/")[1:] {
		key = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
		if i, err := strconv.Atoi(key); err == nil && at.kind == arrayNode && i >= 0 && i < len(at.children) {
			at = at.children[i]
		} else if at = at.get(key); at == nil {
			return nil
		}
	}
	return at
}

// alternatives leaves out null, which is only a way to say "not given".
func alternatives(n *node) []*node {
	return slices.DeleteFunc(slices.Concat(n.list("anyOf"), n.list("oneOf")), func(o *node) bool { return o.text("type") == "null" })
}

func (p *schemaParser) parse(n *node, depth int) *Schema {
	n = p.flatten(n, depth)
	s := &Schema{Help: Abbreviate(cmp.Or(n.text("description"), n.text("title")), maxHelp), Min: number(n.get("minimum")), Max: number(n.get("maximum"))}
	types, values := p.possibilities(n, depth)
	if len(types) == 1 {
		s.Type = types[0]
	}
	switch s.Type {
	case "string":
		s.Enum, s.Min, s.Max = values, nil, nil
	case "array":
		s.Min, s.Max, s.Items = nil, nil, p.parse(n.get("items"), depth+1)
	case "object":
		if p.properties(s, n, depth); len(s.Properties) == 0 || s.Open || len(alternatives(n)) > 0 {
			s.describeShape(n)
			s.FreeForm, s.Properties, s.Open = true, nil, false
		}
	case "integer", "number", "boolean":
		if len(values) > 0 {
			s.Help += " (one of " + strings.Join(values, ", ") + ")"
		}
	default:
		s.Type, s.FreeForm, s.TakesText = "", true, len(types) == 0 || slices.Contains(types, "string")
		s.describeShape(n)
	}
	if fallback := n.get("default"); fallback != nil && !fallback.isNull() {
		s.Help += " (default " + Abbreviate(string(fallback.appendJSON(nil)), 100) + ")"
	}
	s.Help = strings.TrimSpace(s.Help)
	// Nobody has said whether a zero or a false is filler, so it is taken at its word wherever it is allowed.
	s.Literal = s.Type == "boolean" || (s.Type == "integer" || s.Type == "number") && (s.Min == nil || *s.Min <= 0) && n.text("exclusiveMinimum") != "0"
	return s
}

// describeShape keeps for the model what the portable schema cannot say.
func (s *Schema) describeShape(n *node) {
	shape := &node{kind: objectNode}
	for _, key := range []string{"properties", "anyOf", "oneOf"} {
		if child := n.get(key); child != nil && len(child.children) > 0 {
			shape.children = append(shape.children, child)
		}
	}
	if len(shape.children) > 0 {
		s.Help += " Shape: " + Abbreviate(string(shape.appendJSON(nil)), maxHelp)
	}
}

// possibilities returns the types that a value may have and, if they are all listed, the values.
func (p *schemaParser) possibilities(n *node, depth int) (types, values []string) {
	listed := n.list("enum")
	if constant := n.get("const"); constant != nil {
		listed = []*node{constant}
	}
	for _, name := range append([]*node{{value: n.text("type")}}, n.list("type")...) {
		types = append(types, name.value)
	}
	for _, value := range listed {
		if value.kind == stringNode {
			types = append(types, "string")
		}
		if !value.isNull() {
			values = append(values, value.value)
		}
	}
	if n.get("type") == nil && n.get("properties") != nil {
		types = append(types, "object")
	}
	allListed := true
	for _, option := range alternatives(n) {
		moreTypes, moreValues := p.possibilities(p.flatten(option, depth+1), depth+1)
		types, values, allListed = append(types, moreTypes...), append(values, moreValues...), allListed && len(moreValues) > 0
	}
	if !allListed {
		values = nil
	}
	slices.Sort(types)
	return slices.DeleteFunc(slices.Compact(types), func(name string) bool { return name == "" || name == "null" }), values
}

// properties takes those of n, and as optional ones those of its alternatives.
func (p *schemaParser) properties(s *Schema, n *node, depth int) {
	declared := slices.Clone(n.list("properties"))
	for _, option := range alternatives(n) {
		declared = append(declared, p.flatten(option, depth+1).list("properties")...)
	}
	for _, property := range declared {
		if s.Property(property.key) != nil || len(s.Properties) == maxSchemaNodes {
			continue
		}
		inner := p.parse(property, depth+1)
		inner.Name, inner.Help = property.key, cmp.Or(inner.Help, strings.ReplaceAll(property.key, "_", " "))
		inner.Required = property.get("default") == nil && slices.ContainsFunc(n.list("required"), func(r *node) bool { return r.value == property.key })
		inner.Literal = inner.Literal || inner.Required
		s.Properties = append(s.Properties, inner)
	}
	more := n.get("additionalProperties")
	s.Open = more != nil && more.value != "false" || n.get("patternProperties") != nil
}

func number(n *node) *float64 {
	if n == nil {
		return nil
	}
	// Generators put the range of their own number type here, which tells a model nothing.
	if value, err := strconv.ParseFloat(n.value, 64); err == nil && -maxExactFloat < value && value < maxExactFloat {
		return &value
	}
	return nil
}
