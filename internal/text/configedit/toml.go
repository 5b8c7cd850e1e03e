package configedit

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML is TOML, with its tables written in any way: under headers, as dotted keys or inline.
func TOML() Format { return Format{decodeTOML, setTOML, removeTOML} }

func decodeTOML(text string) (document object, err error) {
	err = toml.Unmarshal([]byte(text), &document)
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := placed.Position()
		err = fmt.Errorf("line %d: not valid TOML: %.200s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return document, err
}

// A statement is a table's header, or a key with its value.
type statement struct {
	// path is the whole name, from the top of the file.
	path []string
	// start, keyEnd and end are offsets.
	start, keyEnd, end int
	isHeader           bool
	// brace is the offset of the value's opening brace, if it is an inline table, or else 0.
	brace    int
	isInline bool // it stands in an inline table
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}

// statements lists those of a valid document, in order.
func statements(text string) (all []statement) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			all = appendPair(all, node, table, false)
			continue
		}
		header := named(node, nil)
		header.isHeader = true
		header.start = lineStart(text, header.keyEnd)
		header.end = header.keyEnd
		table = header.path
		all = append(all, header)
	}
	return all
}

func named(node *unstable.Node, table []string) statement {
	s := statement{path: slices.Clone(table)}
	for keys := node.Key(); keys.Next(); {
		s.path = append(s.path, string(keys.Node().Data))
		s.keyEnd = int(keys.Node().Raw.Offset + keys.Node().Raw.Length)
	}
	return s
}

func appendPair(all []statement, node *unstable.Node, table []string, isInline bool) []statement {
	s := named(node, table)
	s.start, s.end, s.isInline = int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length), isInline
	if node.Value().Kind != unstable.InlineTable {
		return append(all, s)
	}
	s.brace = int(node.Value().Raw.Offset)
	all = append(all, s)
	for children := node.Value().Children(); children.Next(); {
		all = appendPair(all, children.Node(), s.path, true)
	}
	return all
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the offset of the next line, or of the end.
func lineEnd(text string, offset int) int {
	if at := strings.IndexByte(text[offset:], '\n'); at >= 0 {
		return offset + at + 1
	}
	return len(text)
}

func setTOML(text string, path []string, value any) (string, error) {
	// The new key goes into the innermost table on its way, after the last line of that table's own.
	var home statement
	var end int
	isAtHome := true
	for _, s := range statements(text) {
		leadsThere := hasPrefix(path, s.path)
		switch {
		case leadsThere && !s.isHeader && len(s.path) == len(path):
			return text[:s.keyEnd] + " = " + inlineTOML(plain(value)) + text[s.end:], nil
		case leadsThere && !s.isHeader && s.brace == 0:
			return "", fmt.Errorf("line %d: %s must be a table", lineAt(text, s.start), keyTOML(s.path...))
		case leadsThere && len(s.path) > len(home.path):
			home, isAtHome = s, true
		case s.isHeader:
			isAtHome = false
		}
		if isAtHome {
			end = lineEnd(text, s.end)
		}
	}
	pair := keyTOML(path[len(home.path):]...) + " = " + inlineTOML(plain(value))
	if home.brace > 0 {
		if !strings.HasPrefix(strings.TrimSpace(text[home.brace+1:]), "}") {
			pair += ","
		}
		return text[:home.brace+1] + " " + pair + text[home.brace+1:], nil
	}
	// An entry of its own gets a header. What is added to an entry stays with it.
	if table, isTable := plain(value).(object); isTable && len(path) <= 2 {
		if text != "" {
			text = ended(text) + "\n"
		}
		return text + tableTOML(path, table), nil
	}
	return ended(text[:end]) + pair + "\n" + text[end:], nil
}

// removeTOML keeps the comments that have lines of their own.
func removeTOML(text string, path []string) (string, error) {
	var gone []statement
	for _, s := range statements(text) {
		isInsideLast := len(gone) > 0 && s.start < gone[len(gone)-1].end
		if hasPrefix(s.path, path) && !isInsideLast {
			gone = append(gone, s)
		}
	}
	// From the end, so that the offsets of the others hold.
	for _, s := range slices.Backward(gone) {
		text = withoutStatement(text, s)
	}
	return text, nil
}

func withoutStatement(text string, s statement) string {
	if !s.isInline {
		above := text[:lineStart(text, s.start)]
		if s.isHeader && strings.HasSuffix(above, "\n\n") {
			above = above[:len(above)-1]
		}
		return above + text[lineEnd(text, s.end):]
	}
	before := strings.TrimRight(text[:s.start], " \t")
	if after, hadComma := strings.CutPrefix(strings.TrimLeft(text[s.end:], " \t"), ","); hadComma {
		return before + after
	}
	return strings.TrimSuffix(before, ",") + text[s.end:]
}

func tableTOML(path []string, table object) string {
	var values, tables string
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if child, isTable := table[key].(object); isTable {
			tables += "\n" + tableTOML(append(slices.Clip(path), key), child)
		} else {
			values += keyTOML(key) + " = " + inlineTOML(table[key]) + "\n"
		}
	}
	return "[" + keyTOML(path...) + "]\n" + values + tables
}

// inlineTOML relies on TOML's strings, numbers and booleans being written as JSON's are.
func inlineTOML(value any) string {
	var parts []string
	switch value := value.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, keyTOML(key)+" = "+inlineTOML(value[key]))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	case []any:
		for _, element := range value {
			parts = append(parts, inlineTOML(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return marshal(value, "", "")
}

func keyTOML(path ...string) string {
	bare := regexp.MustCompile(`^[\w-]+$`)
	path = slices.Clone(path)
	for i, key := range path {
		if !bare.MatchString(key) {
			path[i] = marshal(key, "", "")
		}
	}
	return strings.Join(path, ".")
}
