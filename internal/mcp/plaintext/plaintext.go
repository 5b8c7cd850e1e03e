// Package plaintext lays a JSON result out as a model or a person reads it best:
// texts as they are, lists as lines or tables, and nothing that is empty.
package plaintext

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// maxCell is the length beyond which a value no longer reads well in a table or a row of values.
const maxCell = 200

// Render returns the fields of an object as text. Single values come first, so that long texts and lists end it.
func Render(object *jsontree.Node) string {
	fields := filled(object)
	// A result of one field needs no name for it, and its text no fences: there is nothing else that it could pass for.
	if len(fields) == 1 && strings.Contains(fields[0].Value, "\n") {
		return strings.TrimSuffix(fields[0].Value, "\n")
	}
	if len(fields) == 1 && fields[0].Kind == jsontree.Array {
		return body(fields[0], "", "")
	}
	return strings.Join(lines(fields, ""), "\n")
}

// filled returns the members or items that are not empty. A zero and a false are facts, and stay.
func filled(n *jsontree.Node) []*jsontree.Node {
	return slices.DeleteFunc(slices.Clone(n.Children), isEmpty)
}

func isEmpty(n *jsontree.Node) bool {
	switch n.Kind {
	case jsontree.Null:
		return true
	case jsontree.Array:
		return len(n.Children) == 0
	case jsontree.Object:
		return !slices.ContainsFunc(n.Children, func(member *jsontree.Node) bool { return !isEmpty(member) })
	default:
		return n.Value == ""
	}
}

func isScalar(n *jsontree.Node) bool { return n.Kind != jsontree.Array && n.Kind != jsontree.Object }

// inline returns a value as one line, if it has such a form.
func inline(n *jsontree.Node) (text string, ok bool) {
	if isScalar(n) {
		return n.Value, !hasBreak(n.Value)
	}
	var parts []string
	for _, child := range n.Children {
		if !isScalar(child) || strings.Contains(child.Value, ",") || hasBreak(child.Value) {
			return "", false
		}
		if n.Kind == jsontree.Array {
			parts = append(parts, child.Value)
		} else if !isEmpty(child) {
			parts = append(parts, oneLine(child.Key)+"="+child.Value)
		}
	}
	text = strings.Join(parts, ", ")
	return text, utf8.RuneCountInString(text) <= maxCell
}

func lines(fields []*jsontree.Node, indent string) []string {
	var short, long []string
	for _, field := range fields {
		if text, ok := inline(field); ok {
			short = append(short, indent+oneLine(field.Key)+": "+text)
		} else {
			long = append(long, indent+oneLine(field.Key)+":\n"+body(field, indent, indent+"- "))
		}
	}
	return append(short, long...)
}

// body never indents a text, which a model may have to copy exactly. bullet goes before each single value of a list.
func body(n *jsontree.Node, indent, bullet string) string {
	switch n.Kind {
	case jsontree.Object:
		return strings.Join(lines(filled(n), indent+"  "), "\n")
	case jsontree.Array:
		if table, ok := table(n.Children, indent); ok {
			return table
		}
		return list(n.Children, indent, bullet)
	default:
		return Fenced(strings.TrimSuffix(n.Value, "\n"))
	}
}

func list(items []*jsontree.Node, indent, bullet string) string {
	var rows []string
	for _, item := range items {
		switch item.Kind {
		case jsontree.Object:
			record := strings.Join(lines(filled(item), indent+"  "), "\n")
			rows = append(rows, indent+"- "+strings.TrimPrefix(record, indent+"  "))
		case jsontree.Array:
			rows = append(rows, indent+string(item.JSON()))
		default:
			rows = append(rows, bullet+oneLine(item.Value))
		}
	}
	return strings.Join(rows, "\n")
}

// table lays out several records of short values, whose keys are then written once.
func table(items []*jsontree.Node, indent string) (string, bool) {
	const (
		separator  = " | "
		maxColumns = 12
	)
	var columns []string
	for _, item := range items {
		if item.Kind != jsontree.Object {
			return "", false
		}
		for _, field := range filled(item) {
			if !slices.Contains(columns, field.Key) {
				columns = append(columns, field.Key)
			}
			if len(columns) > maxColumns || hasBreak(field.Key) {
				return "", false
			}
		}
	}
	rows := []string{indent + strings.Join(columns, separator)}
	for _, item := range items {
		cells := make([]string, len(columns))
		for _, field := range filled(item) {
			cell, ok := inline(field)
			if !ok || strings.Contains(cell, "|") || utf8.RuneCountInString(cell) > maxCell {
				return "", false
			}
			cells[slices.Index(columns, field.Key)] = cell
		}
		rows = append(rows, indent+strings.TrimRight(strings.Join(cells, separator), " |"))
	}
	return strings.Join(rows, "\n"), len(items) > 1
}

func hasBreak(text string) bool { return strings.ContainsAny(text, "\r\n\v\f\u0085\u2028\u2029") }

// oneLine quotes a text that would otherwise pass for several items.
func oneLine(text string) string {
	if hasBreak(text) {
		return strconv.Quote(text)
	}
	return text
}

// Fenced returns a text, unchanged, between fences that it cannot close.
func Fenced(text string) string {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", max(3, longest+1))
	return fence + "\n" + text + "\n" + fence
}

// Value returns a text as it stands after a field's name and colon.
func Value(text string) string {
	if hasBreak(text) {
		return "\n" + Fenced(text)
	}
	return " " + text
}
