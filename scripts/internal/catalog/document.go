package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseJSON returns JSON as a YAML tree, so that one decoder serves both. YAML's own parser would misread some JSON.
func parseJSON(data []byte) (*yaml.Node, error) {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d, byte %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax.Offset, err)
		}
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return readNode(decoder), nil
}

// readNode reads JSON that is known to be valid.
func readNode(decoder *json.Decoder) *yaml.Node {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.MappingNode}
		if token == '[' {
			node.Kind = yaml.SequenceNode
		}
		for decoder.More() {
			node.Content = append(node.Content, readNode(decoder))
		}
		_, _ = decoder.Token()
		return node
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
	}
}

// decode is Node.Decode with its complaints in one line, and in a user's terms.
func decode(node *yaml.Node, into any) error {
	err := node.Decode(into)
	mistyped, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return err
	}
	text := regexp.MustCompile(`cannot unmarshal !!(\w+)`).ReplaceAllString(strings.Join(mistyped.Errors, "; "), "found $1")
	text = regexp.MustCompile(`(map\[string\]\S+|\*?catalog\.\w+)`).ReplaceAllString(text, "an object")
	return errors.New(strings.NewReplacer(
		"line 0: ", "", " at line 0", "", "found seq", "found a list", "found map", "found an object", "found str", "found the text",
		" into ", " in place of ", "[]string", "a list", "float64", "a number",
	).Replace(text))
}
