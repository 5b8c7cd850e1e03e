package schema

import (
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/text/clip"
)

// This file puts into words what a portable schema cannot say.

const (
	maxRemark = 300
	maxShape  = 6000
	// maxShapeDepth is in levels of JSON, of which a level of a schema takes two or three.
	maxShapeDepth = 60
)

// remarks returns the constraints and the default of a value, in brackets.
func remarks(n *jsontree.Node, values []string, nullable bool) string {
	var all []string
	if len(values) > 0 {
		all = append(all, "one of "+strings.Join(values, ", "))
	}
	keywords := []string{
		"format", "pattern", "minLength", "maxLength", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minItems", "maxItems", "uniqueItems", "deprecated", "examples", "default",
	}
	for _, keyword := range keywords {
		value := n.Get(keyword)
		switch {
		case value == nil || value.Kind == jsontree.Null:
		case keyword == "format" || keyword == "pattern":
			all = append(all, keyword+" "+clip.Abbreviate(value.Value, maxRemark))
		default:
			all = append(all, keyword+" "+clip.Abbreviate(string(value.JSON()), maxRemark))
		}
	}
	if nullable {
		all = append(all, "may be null")
	}
	if len(all) == 0 {
		return ""
	}
	return " (" + strings.Join(all, ", ") + ")"
}

// shape returns the given keywords of a schema as JSON that stands alone, or "" if it has none of them.
func (p *schemaParser) shape(n *jsontree.Node, keywords ...string) string {
	chosen := jsontree.NewObject()
	for _, child := range n.Children {
		if slices.Contains(keywords, child.Key) && len(child.Children) > 0 {
			chosen.Children = append(chosen.Children, child)
		}
	}
	if len(chosen.Children) == 0 {
		return ""
	}
	w := shapeWriter{schemaParser: p, written: map[string]bool{}, room: maxShape}
	return "Shape: " + clip.Abbreviate(string(w.resolve(chosen, 0).JSON()), maxShape)
}

// A shapeWriter replaces references, which would lead nowhere in a description.
// It writes a definition out once, under a title, and after that only names it.
type shapeWriter struct {
	*schemaParser
	written map[string]bool
	room    int // in nodes, each of which takes at least one character
}

func (w *shapeWriter) resolve(n *jsontree.Node, depth int) *jsontree.Node {
	w.room--
	if w.room < 0 || depth > maxShapeDepth {
		return jsontree.NewString("…").Named(n.Key)
	}
	resolved := &jsontree.Node{Kind: n.Kind, Key: n.Key, Value: n.Value}
	for _, child := range n.Children {
		if w.room < 0 {
			break
		}
		if child.Key != "$ref" || child.Kind != jsontree.String {
			resolved.Children = append(resolved.Children, w.resolve(child, depth+1))
			continue
		}
		title := jsontree.NewString(child.Value[strings.LastIndex(child.Value, "/")+1:])
		target := w.lookUp(child.Value)
		if w.written[child.Value] || !target.Is(jsontree.Object) {
			resolved.Set("sameAs", title)
			continue
		}
		w.written[child.Value] = true
		resolved.Children = append(resolved.Children, w.resolve(target, depth+1).Children...)
		resolved.Set("title", title)
	}
	return resolved
}
