package config

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// maxFixedNodes also ends a value in which an alias leads back to itself.
const maxFixedNodes = 10_000

// A Shape is how one tool is shown to a model, in place of what its server says.
type Shape struct {
	Tool        string // its own name
	Name        string
	Description string
	Fixed       []*jsontree.Node // the arguments that are always sent, each under its key
	Hidden      []string         // those that never are
}

func readShapes(into *[]Shape) func(Value) error {
	return func(v Value) error {
		entries, err := v.Members()
		for _, entry := range entries {
			shape, entryErr := readShape(entry)
			*into = append(*into, shape)
			err = errors.Join(err, entryErr)
		}
		return err
	}
}

func readShape(v Value) (Shape, error) {
	s := Shape{Tool: v.name}
	readFixed := func(v Value) error {
		if _, err := v.Members(); err != nil {
			return err
		}
		fixed, err := v.asJSON(new(maxFixedNodes))
		s.Fixed = fixed.Children
		return err
	}
	unknown, err := v.Decode(Fields{"name": &s.Name, "description": &s.Description, "fixed": readFixed, "hidden": &s.Hidden})
	switch {
	case err != nil:
		return s, err
	case len(unknown) > 0:
		return s, unknown[0].Errorf("is not known; a reshaped tool has name, description, fixed and hidden")
	case Portable(s.Name) != s.Name:
		return s, v.Errorf("needs a name of letters, digits, _ and -")
	case s.Name == "" && s.Description == "" && len(s.Fixed)+len(s.Hidden) == 0:
		return s, v.Errorf("changes nothing; put name, description, fixed or hidden under it")
	}
	return s, nil
}

// asJSON puts variables into texts, and leaves a number as it is written.
func (v Value) asJSON(room *int) (*jsontree.Node, error) {
	node := jsontree.NewObject()
	*room--
	if *room < 0 {
		return node, v.Errorf("has over %d parts", maxFixedNodes)
	}
	var parts []Value
	var err error
	switch {
	case v.isNull():
		return &jsontree.Node{Kind: jsontree.Null, Value: "null"}, nil
	case v.node.Kind == yaml.MappingNode:
		parts, err = v.Members()
	case v.node.Kind == yaml.SequenceNode:
		node.Kind = jsontree.Array
		for _, item := range v.node.Content {
			parts = append(parts, v.inner("", item))
		}
	default:
		isLiteral := v.node.Tag == "!!int" || v.node.Tag == "!!float" || v.node.Tag == "!!bool"
		if literal, err := jsontree.Parse([]byte(strings.ToLower(v.node.Value))); isLiteral && err == nil {
			return literal, nil
		}
		text, err := v.Text()
		return jsontree.NewString(text), err
	}
	for _, part := range parts {
		child, err := part.asJSON(room)
		if err != nil {
			return node, err
		}
		node.Children = append(node.Children, child.Named(part.name))
	}
	return node, err
}
