package tool

import (
	"bytes"
	"encoding/json"
	"slices"
)

// A node is a JSON value that can be edited and keeps the order of its keys.
type node struct {
	kind     nodeKind
	key      string // its key in the parent object
	value    string // the text of a string, or the JSON of a literal
	children []*node
}

type nodeKind int

const (
	literalNode nodeKind = iota
	stringNode
	arrayNode
	objectNode
)

func text(s string) *node { return &node{kind: stringNode, value: s} }
func literal(v any) *node { return &node{value: string(encode(v))} }

// parseNode reads valid JSON.
func parseNode(data []byte) *node {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return readNode(decoder)
}

func readNode(decoder *json.Decoder) *node {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case string:
		return text(token)
	case json.Delim:
		n := &node{kind: arrayNode}
		if token == '{' {
			n.kind = objectNode
		}
		for decoder.More() {
			var key string
			if n.kind == objectNode {
				key = readNode(decoder).value
			}
			child := readNode(decoder)
			child.key = key
			n.children = append(n.children, child)
		}
		_, _ = decoder.Token()
		return n
	default:
		return literal(token)
	}
}

func (n *node) appendJSON(out []byte) []byte {
	switch n.kind {
	case literalNode:
		return append(out, n.value...)
	case stringNode:
		return append(out, encode(n.value)...)
	}
	brackets := "[]"
	if n.kind == objectNode {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == objectNode {
			out = append(append(out, encode(child.key)...), ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, brackets[1])
}

func (n *node) get(key string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) set(key string, value *node) {
	value.key = key
	if old := n.get(key); old != nil {
		*old = *value
		return
	}
	n.children = append(n.children, value)
}

func (n *node) isNull() bool { return n.kind == literalNode && n.value == "null" }

// each visits n and everything below it, parents first.
func (n *node) each(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.each(visit)
	}
}
