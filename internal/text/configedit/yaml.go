package configedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/text/configfile"
)

// JSONInYAML is a YAML file in which the text at section.key is a JSON document. Paths start with those two names.
func JSONInYAML(section, key string) Format {
	e := embedded{section, key}
	return Format{
		decode: e.decode,
		set: func(text string, path []string, value any) (string, error) {
			return e.rewrite(text, func(inner string) (string, error) { return setJSON(inner, path[2:], value) })
		},
		remove: func(text string, path []string) (string, error) {
			return e.rewrite(text, func(inner string) (string, error) { return removeJSON(inner, path[2:]) })
		},
	}
}

type embedded struct{ section, key string }

// A pair is a key of a mapping and its value. Both are nil if there is no such key.
type pair struct{ key, value *yaml.Node }

func find(mapping *yaml.Node, name string) pair {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return pair{}
	}
	for nodes := range slices.Chunk(mapping.Content, 2) {
		if nodes[0].Value == name {
			return pair{nodes[0], nodes[1]}
		}
	}
	return pair{}
}

func parseYAML(text string) (*yaml.Node, error) {
	// The parser would count these as line ends, and its lines would not be those that are edited.
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if at := strings.IndexAny(text, "\r\u0085\u2028\u2029"); at >= 0 {
		return nil, fmt.Errorf("line %d: it ends in an unusual way; save the file with LF or CRLF line ends", lineAt(text, at))
	}
	const name = "YAML"
	top, err := configfile.Parse(name, []byte(text))
	switch {
	case errors.Is(err, configfile.ErrEmpty):
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	case err != nil:
		return nil, errors.New(strings.TrimPrefix(err.Error(), name+", "))
	case top.Kind != yaml.MappingNode:
		return nil, fmt.Errorf("line %d: the file must hold keys and their values, not a list or a text", top.Line)
	}
	return top, nil
}

func (e embedded) decode(text string) (object, error) {
	top, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	document := object{}
	if err := top.Decode(&document); err != nil {
		return nil, errors.New(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " "))
	}
	section := find(top, e.section)
	values, isObject := document[e.section].(object)
	if !isObject && document[e.section] != nil {
		return nil, fmt.Errorf("line %d: %s must hold keys and their values", section.key.Line, e.section)
	}
	held := find(section.value, e.key)
	if held.key == nil || values[e.key] == nil {
		return document, nil
	}
	inner, isText := values[e.key].(string)
	if !isText {
		return nil, fmt.Errorf("line %d: %s must be a text that holds JSON; put a | after its colon", held.key.Line, e.key)
	}
	// The empty lines make an error's line that of the file.
	above := held.value.Line - 1
	if held.value.Style == yaml.LiteralStyle {
		above++
	}
	values[e.key], err = decodeJSON(strings.Repeat("\n", above) + inner)
	return document, err
}

func (e embedded) rewrite(text string, edit func(inner string) (string, error)) (string, error) {
	top, err := parseYAML(text)
	if err != nil {
		return "", err
	}
	section := find(top, e.section)
	held := find(section.value, e.key)
	var inner string
	if held.key != nil && held.value.Tag != "!!null" {
		inner = held.value.Value
	}
	inner, err = edit(inner)
	if err != nil {
		return "", err
	}
	lines := slices.Collect(strings.Lines(ended(text)))
	indent := "  "
	var start, end int
	switch {
	case section.key == nil:
		lines = append(lines, e.section+":\n")
		start, end = len(lines), len(lines)
	case len(section.value.Content) == 0:
		start, end = section.key.Line, section.key.Line
		_, comment, hasComment := strings.Cut(lines[start-1], " #")
		lines[start-1] = e.section + ":\n"
		if hasComment {
			lines[start-1] = e.section + ": #" + comment
		}
	case section.value.Style == yaml.FlowStyle:
		return "", fmt.Errorf("line %d: %s is written in { }; give each of its keys a line", section.key.Line, e.section)
	default:
		indent = strings.Repeat(" ", section.value.Content[0].Column-1)
		start, end = section.key.Line, section.key.Line
	}
	heading, margin := indent+e.key+": |\n", indent+indent
	if held.key != nil {
		start = held.key.Line - 1
		end = endOfValue(lines, start, len(indent))
		if held.value.Style == yaml.LiteralStyle && held.value.Line == held.key.Line && end > start+1 {
			heading, margin = lines[start], marginOf(lines[start+1:end])
		} else if comment := held.value.LineComment + held.key.LineComment; comment != "" {
			heading = indent + e.key + ": | " + comment + "\n"
		}
	}
	block := []string{heading}
	for line := range strings.Lines(ended(inner)) {
		if line != "\n" {
			line = margin + line
		}
		block = append(block, line)
	}
	return strings.Join(slices.Replace(lines, start, end, block...), ""), nil
}

// endOfValue returns the index after the last line of the value whose key is in lines[start].
func endOfValue(lines []string, start, keyIndent int) int {
	end := start + 1
	for i := end; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "" {
			continue
		}
		if len(marginOf(lines[i:i+1])) <= keyIndent {
			break
		}
		end = i + 1
	}
	return end
}

// marginOf returns the indentation of the first line that is not blank.
func marginOf(lines []string) string {
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			return line[:len(line)-len(strings.TrimLeft(line, " "))]
		}
	}
	return ""
}
