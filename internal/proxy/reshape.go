package proxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/config"
)

func (s *Server) shapeOf(name string) config.Shape {
	i := slices.IndexFunc(s.Shapes, func(shape config.Shape) bool { return shape.Tool == name || shape.Tool == s.Prefix+name })
	if i < 0 {
		return config.Shape{}
	}
	return s.Shapes[i]
}

// checkShapes returns what is wrong with the names under reshape, given the tools that the server has.
func (s *Server) checkShapes(known []string) (mistakes []string) {
	taken := slices.Clone(known)
	for _, shape := range s.Shapes {
		if !slices.ContainsFunc(known, func(name string) bool { return s.shapeOf(name).Tool == shape.Tool }) {
			mistakes = append(mistakes, fmt.Sprintf("its reshape has %q, which names no tool", shape.Tool))
		}
		// A guard that was written for the one tool would be taken to hold for the other.
		if shape.Name != shape.Tool && slices.ContainsFunc(taken, func(name string) bool { return strings.EqualFold(name, shape.Name) }) {
			mistakes = append(mistakes, fmt.Sprintf("its reshape calls %s %q, as another tool is called", shape.Tool, shape.Name))
		}
		if shape.Name != "" {
			taken = append(taken, shape.Name)
		}
	}
	return mistakes
}

// reshape gives a tool its new description and arguments. Its new name comes with the pool's names.
func reshape(t tool.Tool, shape config.Shape) (tool.Tool, error) {
	t.Description = cmp.Or(shape.Description, t.Description)
	withheld := slices.Clone(shape.Hidden)
	for _, name := range shape.Hidden {
		if p := t.Input.Property(name); p != nil && p.Required {
			return t, fmt.Errorf("%s cannot do without %q, which its reshape hides; give it a value under fixed", t.Name, name)
		}
	}
	for _, fixed := range shape.Fixed {
		withheld = append(withheld, fixed.Key)
	}
	if len(withheld) == 0 {
		return t, nil
	}
	for _, name := range withheld {
		p := t.Input.Property(name)
		if p == nil {
			return t, fmt.Errorf("%s has no argument %q, which its reshape names", t.Name, name)
		}
		p.Unlisted = true
		p.Required = false
	}
	if t.Input.Verbatim != nil {
		t.Input.Verbatim = without(t.Input.Verbatim, withheld)
	}
	open := t.Input.Names()
	t.Prepare = func(arguments json.RawMessage) (json.RawMessage, error) { return fill(arguments, open, shape.Fixed) }
	return t, nil
}

// without takes properties out of a schema.
func without(schema json.RawMessage, names []string) json.RawMessage {
	root := jsontree.From(schema)
	if properties := root.Get("properties"); properties != nil {
		properties.Children = slices.DeleteFunc(properties.Children, func(p *jsontree.Node) bool { return slices.Contains(names, p.Key) })
	}
	if required := root.Get("required"); required != nil {
		required.Children = slices.DeleteFunc(required.Children, func(p *jsontree.Node) bool { return slices.Contains(names, p.Value) })
	}
	return root.JSON()
}

// fill adds the fixed arguments. It takes no key that is not listed, since a server may know a withheld argument by other names.
func fill(arguments json.RawMessage, open []string, fixed []*jsontree.Node) (json.RawMessage, error) {
	root := jsontree.NewObject()
	if len(arguments) > 0 && string(arguments) != "null" {
		root = jsontree.ParseContainer(string(arguments))
	}
	if !root.Is(jsontree.Object) {
		return nil, errors.New("the arguments must be a JSON object, so nothing was done")
	}
	for _, given := range root.Children {
		if !slices.Contains(open, given.Key) {
			return nil, fmt.Errorf("%.80q is not an argument, so nothing was done; the arguments are: %s",
				given.Key, cmp.Or(strings.Join(open, ", "), "none"))
		}
	}
	root.Children = append(root.Children, fixed...)
	return root.JSON(), nil
}
