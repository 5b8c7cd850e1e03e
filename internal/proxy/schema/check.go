package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// Check returns the first thing in a schema that JSON Schema does not allow. A client may refuse every tool for one such.
// A keyword that the specification does not know is allowed, as it is there.
func Check(root *jsontree.Node) error {
	if root == nil || root.Kind == jsontree.Null {
		return nil
	}
	c := checker{schemaParser{root: root}, strings.Contains(root.Text("$schema"), "draft-04")}
	return c.check(root, "#")
}

type checker struct {
	schemaParser
	isDraft4 bool
}

func (c *checker) check(n *jsontree.Node, path string) error {
	if n.Kind == jsontree.Bool {
		return nil
	}
	if n.Kind != jsontree.Object {
		return fmt.Errorf("%.200s is no schema", path)
	}
	for _, keyword := range n.Children {
		place := path + "/" + keyword.Key
		if !c.allows(keyword) {
			return fmt.Errorf("%.200s cannot be %.60s", place, keyword.JSON())
		}
		for _, inner := range subschemas(keyword) {
			innerPlace := place
			if inner != keyword && inner.Key != "" {
				innerPlace += "/" + inner.Key
			}
			if err := c.check(inner, innerPlace); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) allows(value *jsontree.Node) bool {
	switch value.Key {
	case "type":
		return isTypeName(value) || len(value.Children) > 0 && isSetOf(value, isTypeName)
	case "required":
		return isSetOf(value, func(name *jsontree.Node) bool { return name.Kind == jsontree.String })
	case "enum", "examples":
		return value.Kind == jsontree.Array
	case "anyOf", "oneOf", "allOf", "prefixItems":
		return value.Kind == jsontree.Array && len(value.Children) > 0
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		return value.Kind == jsontree.Object
	case "title", "description", "format", "pattern":
		return value.Kind == jsontree.String
	case "minimum", "maximum", "multipleOf":
		return value.Kind == jsontree.Number
	case "exclusiveMinimum", "exclusiveMaximum":
		return value.Kind == jsontree.Number || c.isDraft4 && value.Kind == jsontree.Bool
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return value.Kind == jsontree.Number && !strings.HasPrefix(value.Value, "-")
	case "uniqueItems", "deprecated", "readOnly", "writeOnly":
		return value.Kind == jsontree.Bool
	case "$ref":
		return value.Kind == jsontree.String && (!strings.HasPrefix(value.Value, "#/") || c.lookUp(value.Value) != nil)
	}
	return true
}

func subschemas(keyword *jsontree.Node) []*jsontree.Node {
	switch keyword.Key {
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems":
		return keyword.Children
	case "items":
		if keyword.Kind == jsontree.Array { // the older drafts' tuple
			return keyword.Children
		}
		return []*jsontree.Node{keyword}
	case "additionalProperties", "unevaluatedProperties", "propertyNames", "contains", "not", "if", "then", "else":
		return []*jsontree.Node{keyword}
	}
	return nil
}

func isTypeName(n *jsontree.Node) bool {
	return n.Kind == jsontree.String && slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object", "null"}, n.Value)
}

// isSetOf reports whether a value is a list of fitting items, none of which repeats.
func isSetOf(list *jsontree.Node, fits func(*jsontree.Node) bool) bool {
	seen := map[string]bool{}
	for _, item := range list.Children {
		if !fits(item) || seen[item.Value] {
			return false
		}
		seen[item.Value] = true
	}
	return list.Kind == jsontree.Array
}
