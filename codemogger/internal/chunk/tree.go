//go:build cgo

package chunk

import (
	"cmp"
	"slices"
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
	content := []byte(endLine(text))
	return parser.ParseWithOptions(func(at int, _ sitter.Point) []byte {
		return content[min(at, len(content)):min(at+readSize, len(content))]
	}, nil, nil)
}

// endLine ends the last line. Without that, Kotlin's scanner loops for ever on an annotation there, and no timeout stops it.
func endLine(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

func parseTree(l *Language, text string, _ []string) ([]Chunk, Reading) {
	tree := newTree(l, text)
	if tree == nil {
		return nil, NotParsed
	}
	defer tree.Close()
	root := tree.RootNode()
	t := treeReader{language: l.Name, text: endLine(text), cursor: root.Walk()}
	defer t.cursor.Close()
	t.readChildren(root, 0, topScope)
	if root.HasError() || t.sawMacro {
		return t.found, NotParsed
	}
	return t.found, Parsed
}

type treeReader struct {
	language string
	text     string
	cursor   *sitter.TreeCursor
	found    []Chunk
	// sawMacro is set by a Rust macro outside a function, which may wrap definitions.
	sawMacro bool
}

// A scope is what a node stands in.
type scope int

const (
	topScope   scope = iota
	typeScope        // variables are fields
	blockScope       // variables do not count
	shortScope       // a short function, whose definitions are its members
)

// readChildren finds the definitions in a node.
func (t *treeReader) readChildren(parent *sitter.Node, depth int, in scope) {
	if depth == maxDepth || parent.NamedChildCount() == 0 {
		return
	}
	for _, node := range parent.NamedChildren(t.cursor) {
		nodeKind := node.Kind()
		if nodeKind == "macro_invocation" {
			t.sawMacro = t.sawMacro || in < blockScope
			continue
		}
		if in < blockScope {
			t.readFields(&node, nodeKind)
		}
		c, ok := t.definition(&node, nodeKind, in)
		switch {
		case !ok && in == shortScope && !mayDefine(t.textOf(&node)):
		case !ok && opensScope(nodeKind) && (nodeKind != "block" || t.language != "python"):
			t.readChildren(&node, depth+1, max(in, blockScope))
		case !ok:
			t.readChildren(&node, depth+1, in)
		case in == shortScope:
			t.found = append(t.found, Chunk{Kind: local, Name: c.Name, Line: c.Line})
			t.readChildren(&node, depth+1, shortScope)
		default:
			c.Start, c.End = extent(&node, parent)
			t.found = append(t.found, c)
			t.readChildren(&node, depth+1, scopeIn(c))
		}
	}
}

// mayDefine saves a walk through the many statements that have no function or type in them.
func mayDefine(code string) bool {
	return slices.ContainsFunc([]string{"def ", "fn ", "fun ", "function", "class ", "struct ", "=>"},
		func(sign string) bool { return strings.Contains(code, sign) })
}

func scopeIn(c Chunk) scope {
	switch {
	case c.Kind == "namespace":
		return topScope
	case hasMembers(c.Kind), c.Kind == "type":
		return typeScope
	case isFunction(c.Kind) && c.End-c.Line < longFunction:
		return shortScope
	}
	return blockScope
}

func extent(node, parent *sitter.Node) (start, end int) {
	start = int(node.StartPosition().Row) + 1
	end = int(node.EndPosition().Row) + 1
	if node.EndPosition().Column == 0 {
		end--
	}
	switch parent.Kind() {
	case "decorated_definition", "template_declaration", "export_statement":
		start = int(parent.StartPosition().Row) + 1
	}
	return start, end
}

// readFields adds those that a node declares.
func (t *treeReader) readFields(node *sitter.Node, nodeKind string) {
	var names []sitter.Node
	switch {
	case nodeKind == "enum_body": // TypeScript's
		names = node.ChildrenByFieldName("name", t.cursor)
	case nodeKind == "declaration": // of C's variables, of which those with a value are chunks
		names = slices.DeleteFunc(node.ChildrenByFieldName("declarator", t.cursor), func(declarator sitter.Node) bool {
			written := t.textOf(&declarator)
			return strings.Contains(written, "=") || strings.Contains(written, "(") && !strings.HasPrefix(written, "(")
		})
	case kindOf(nodeKind) != field:
	case nodeKind == "class_parameter" && childOfKind(node, "val") == nil && childOfKind(node, "var") == nil:
	case node.ChildByFieldName("declarator") != nil:
		names = node.ChildrenByFieldName("declarator", t.cursor)
	default:
		if name := cmp.Or(node.ChildByFieldName("name"), childOfKind(node, "identifier"), childOfKind(node, "name")); name != nil {
			names = append(names, *name)
		}
	}
	for i := range names {
		if name := insideDeclarator(&names[i]); name != nil {
			line := int(name.StartPosition().Row) + 1
			t.found = append(t.found, Chunk{Kind: field, Name: strings.Trim(t.textOf(name), `$:"'`), Line: line})
		}
	}
}

func childOfKind(node *sitter.Node, kind string) *sitter.Node {
	// What is looked for comes early, and a child is found by counting from the first.
	const most = 8
	for i := range min(node.ChildCount(), most) {
		if child := node.Child(i); child.Kind() == kind {
			return child
		}
	}
	return nil
}

func opensScope(node string) bool {
	switch node {
	case "statement_block", "compound_statement", "block", "do_block", "object", "dictionary", "hash", "for_statement",
		"lambda_literal", "function_body":
		return true
	}
	return false
}

func (t *treeReader) definition(node *sitter.Node, nodeKind string, in scope) (c Chunk, ok bool) {
	c.Kind = kindOf(nodeKind)
	if c.Kind == "" || c.Kind == field {
		return c, false
	}
	name := nameOf(node, nodeKind)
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
	case nodeKind == "preproc_def" && node.ChildByFieldName("value") == nil, nodeKind == "alias_declaration" && in != topScope:
		return c, false
	case nodeKind == "function_definition" && !strings.Contains(t.textOf(cmp.Or(node.ChildByFieldName("declarator"), node)), "("):
		return c, false // a class or a namespace, misread after a macro
	case c.Kind == "variable":
		c.Kind = t.variableKind(node, name, in)
		if c.Kind == "" {
			return c, false
		}
	}
	c.Line = int(name.StartPosition().Row) + 1
	if nodeKind == "type_definition" {
		c.Line = int(node.StartPosition().Row) + 1
	}
	c.Owner, c.Name = splitName(t.textOf(name))
	if t.language == "kotlin" {
		refineKotlin(&c, t.text[node.StartByte():name.StartByte()])
	}
	// A function that is exported as the module keeps its own name.
	if value := node.ChildByFieldName("right"); c.Name == "exports" && value != nil && value.ChildByFieldName("name") != nil {
		c.Name = t.textOf(value.ChildByFieldName("name"))
	}
	return c, c.Name != ""
}

// refineKotlin reads what stands before a name: one node serves classes, interfaces and enums, and an extension has its receiver there.
func refineKotlin(c *Chunk, before string) {
	c.Name = strings.Trim(c.Name, "`")
	words := strings.Fields(before)
	switch {
	case len(words) == 0:
	case c.Kind == "class" && slices.Contains(words, "interface"):
		c.Kind = "interface"
	case c.Kind == "class" && slices.Contains(words, "enum"):
		c.Kind = "enum"
	case strings.HasSuffix(before, "."):
		_, receiver := splitName(before)
		words = strings.Fields(receiver)
		if len(words) > 0 {
			c.Owner = firstWord(words[len(words)-1])
		}
	}
}

func (t *treeReader) textOf(node *sitter.Node) string { return t.text[node.StartByte():node.EndByte()] }

// variableKind says what an assignment defines, if anything.
func (t *treeReader) variableKind(node, name *sitter.Node, in scope) string {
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
	switch kind := name.Kind(); {
	case in == topScope && (kind == "identifier" || kind == "constant"):
		return "variable"
	case in == typeScope && node.Kind() == "property_declaration":
		return "property"
	case in == typeScope && isName(kind):
		return field
	}
	return ""
}

func nameOf(node *sitter.Node, nodeKind string) *sitter.Node {
	switch nodeKind {
	case "impl_item", "type_alias":
		name := node.ChildByFieldName("type")
		if name != nil && name.Kind() == "reference_type" {
			return name.ChildByFieldName("type")
		}
		return name
	case "secondary_constructor":
		return childOfKind(node, "constructor")
	case "property_declaration":
		if variable := childOfKind(node, "variable_declaration"); variable != nil {
			return childOfKind(variable, "identifier")
		}
	}
	for _, field := range []string{"name", "left", "key", "property"} {
		if name := node.ChildByFieldName(field); name != nil {
			return name
		}
	}
	return insideDeclarator(node.ChildByFieldName("declarator"))
}

// insideDeclarator returns the name, which in C is at the heart of a declarator.
func insideDeclarator(name *sitter.Node) *sitter.Node {
	for name != nil && strings.HasSuffix(name.Kind(), "_declarator") {
		name = cmp.Or(name.ChildByFieldName("declarator"), name.NamedChild(0))
	}
	return name
}
