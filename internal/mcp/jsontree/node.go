// Package jsontree holds JSON as a tree that can be edited. Unlike a map, it
// keeps the order of keys and the digits of numbers.
package jsontree

import "slices"

// A Node is one JSON value. Its reading methods take nil for a value that is absent.
type Node struct {
	Kind     Kind
	Key      string // its key in the parent object
	Value    string // the text of a string, or the JSON of any other scalar
	Children []*Node
}

// A Kind is one of JSON's types.
type Kind int

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// NewString returns a string.
func NewString(text string) *Node { return &Node{Kind: String, Value: text} }

// NewObject returns an empty object.
func NewObject() *Node { return &Node{Kind: Object} }

// From returns the tree of a value that always has a JSON form.
func From(value any) *Node {
	node, _ := Parse(Encode(value))
	return node
}

// Is reports whether the value is present and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Get returns a member of an object, or nil. Of a repeated key the last counts, as in encoding/json.
func (n *Node) Get(key string) *Node {
	if !n.Is(Object) {
		return nil
	}
	for _, child := range slices.Backward(n.Children) {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Text returns the Value of a member, or "".
func (n *Node) Text(key string) string {
	if child := n.Get(key); child != nil {
		return child.Value
	}
	return ""
}

// List returns the children of a member, or nil.
func (n *Node) List(key string) []*Node {
	if child := n.Get(key); child != nil {
		return child.Children
	}
	return nil
}

// Named returns a shallow copy of the value under another key.
func (n *Node) Named(key string) *Node {
	return &Node{Kind: n.Kind, Key: key, Value: n.Value, Children: slices.Clip(n.Children)}
}

// Set adds or replaces a member, and returns the object.
func (n *Node) Set(key string, value *Node) *Node {
	if old := n.Get(key); old != nil {
		*old = *value.Named(key)
	} else {
		n.Children = append(n.Children, value.Named(key))
	}
	return n
}

// Each visits the value and everything below it, parents first.
func (n *Node) Each(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.Each(visit)
	}
}
