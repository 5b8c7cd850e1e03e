//go:build cgo

package chunk

import (
	"cmp"
	"strings"
	"time"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// Parsers says how the languages that have a grammar are read.
const Parsers = "go/parser, tree-sitter and the outliner"

const (
	// parseTime is how long tree-sitter has for a file, before the outliner takes over.
	parseTime = 5 * time.Second
	// readSize is how much the parser gets at a time. The binding copies each piece, and keeps them all.
	readSize = 4096
)

// newTree returns nil for a language without a grammar, or a text that takes too long. The caller closes the tree.
func newTree(l *Language, text string) *sitter.Tree {
	if grammar(l.Name) == nil {
		return nil
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(sitter.NewLanguage(grammar(l.Name))) != nil {
		return nil
	}
	parser.SetTimeoutMicros(uint64(parseTime.Microseconds())) //nolint:staticcheck // its replacement leaks on every call
	content := []byte(text)
	return parser.ParseWithOptions(func(at int, _ sitter.Point) []byte {
		return content[min(at, len(content)):min(at+readSize, len(content))]
	}, nil, nil)
}

func parseTree(l *Language, text string, _ []string) (found []Chunk, whole bool) {
	tree := newTree(l, text)
	if tree == nil {
		return nil, false
	}
	defer tree.Close()
	root := tree.RootNode()
	t := treeReader{text: text, cursor: root.Walk()}
	defer t.cursor.Close()
	t.readChildren(root, 0, true)
	return t.found, !root.HasError() && !t.sawMacro
}

type treeReader struct {
	text   string
	cursor *sitter.TreeCursor
	found  []Chunk
	// sawMacro is set by a Rust macro outside a function, which may wrap definitions.
	sawMacro bool
}

// readChildren finds the definitions in a node. Variables count only at the top level.
func (t *treeReader) readChildren(parent *sitter.Node, depth int, topLevel bool) {
	if depth == maxDepth || parent.NamedChildCount() == 0 {
		return
	}
	for _, node := range parent.NamedChildren(t.cursor) {
		nodeKind := node.Kind()
		c, ok := t.definition(&node, nodeKind, topLevel)
		if nodeKind == "macro_invocation" {
			t.sawMacro = true
			continue
		}
		if !ok {
			t.readChildren(&node, depth+1, topLevel && !opensScope(nodeKind))
			continue
		}
		c.Start = int(node.StartPosition().Row) + 1
		c.End = int(node.EndPosition().Row) + 1
		if end := node.EndPosition(); end.Column == 0 {
			c.End--
		}
		if wrapper := parent.Kind(); wrapper == "decorated_definition" || wrapper == "template_declaration" ||
			wrapper == "export_statement" {
			c.Start = int(parent.StartPosition().Row) + 1
		}
		t.found = append(t.found, c)
		if !isFunction(c.Kind) || c.End-c.Line >= longFunction {
			t.readChildren(&node, depth+1, c.Kind == "namespace")
		}
	}
}

func opensScope(node string) bool {
	switch node {
	case "statement_block", "compound_statement", "block", "do_block", "object", "dictionary", "hash", "for_statement":
		return true
	}
	return false
}

func (t *treeReader) definition(node *sitter.Node, nodeKind string, topLevel bool) (c Chunk, ok bool) {
	c.Kind = kindOf(nodeKind)
	if c.Kind == "" {
		return c, false
	}
	name := nameOf(node)
	switch {
	case name == nil:
		return c, false
	case strings.HasSuffix(nodeKind, "_specifier"), c.Kind == "namespace":
		// Without a body it is only mentioned. The typedef around a struct stands for both.
		if node.ChildByFieldName("body") == nil || c.Kind != "namespace" && node.Parent().Kind() == "type_definition" {
			return c, false
		}
	case nodeKind == "type_definition":
		if inner := node.ChildByFieldName("type"); inner != nil && inner.ChildByFieldName("body") != nil {
			c.Kind = cmp.Or(kindOf(inner.Kind()), c.Kind)
			if tag := inner.ChildByFieldName("name"); tag != nil {
				c.Also = []string{t.textOf(tag)}
			}
		}
	case nodeKind == "preproc_def" && node.ChildByFieldName("value") == nil, nodeKind == "alias_declaration" && !topLevel:
		return c, false
	case nodeKind == "function_definition" && !strings.Contains(t.textOf(cmp.Or(node.ChildByFieldName("declarator"), node)), "("):
		return c, false // a class or a namespace, misread after a macro
	case c.Kind == "variable":
		c.Kind = t.variableKind(node, name, topLevel)
		if c.Kind == "" {
			return c, false
		}
	}
	c.Line = int(name.StartPosition().Row) + 1
	if nodeKind == "type_definition" {
		c.Line = int(node.StartPosition().Row) + 1
	}
	c.Owner, c.Name = splitName(t.textOf(name))
	// A function that is exported as the module keeps its own name.
	if value := node.ChildByFieldName("right"); c.Name == "exports" && value != nil && value.ChildByFieldName("name") != nil {
		c.Name = t.textOf(value.ChildByFieldName("name"))
	}
	return c, c.Name != ""
}

func (t *treeReader) textOf(node *sitter.Node) string { return t.text[node.StartByte():node.EndByte()] }

// variableKind says what an assignment defines, if anything.
func (t *treeReader) variableKind(node, name *sitter.Node, topLevel bool) string {
	value := cmp.Or(node.ChildByFieldName("value"), node.ChildByFieldName("right"))
	if value != nil {
		switch value.Kind() {
		case "arrow_function", "function_expression", "generator_function":
			return "function"
		case "call_expression":
			if called := value.ChildByFieldName("function"); called != nil && t.textOf(called) == "require" {
				return ""
			}
		}
	}
	if kind := name.Kind(); topLevel && (kind == "identifier" || kind == "constant") {
		return "variable"
	}
	return ""
}

func nameOf(node *sitter.Node) *sitter.Node {
	if node.Kind() == "impl_item" {
		return node.ChildByFieldName("type")
	}
	for _, field := range []string{"name", "left", "key", "property"} {
		if name := node.ChildByFieldName(field); name != nil {
			return name
		}
	}
	// In C the name is at the heart of a declarator.
	name := node.ChildByFieldName("declarator")
	for name != nil && strings.HasSuffix(name.Kind(), "_declarator") {
		name = cmp.Or(name.ChildByFieldName("declarator"), name.NamedChild(0))
	}
	return name
}
