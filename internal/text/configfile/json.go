package configfile

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// MaxBrackets bounds the depth of the JSON parser's recursion, which has no limit of its own.
const MaxBrackets = 100_000

// jsonComment matches the start of a comment, but not the slashes of a URL.
var jsonComment = regexp.MustCompile(`(^|[\s,{\[])/[/*]`)

func startsLikeJSON(content []byte) bool {
	text := bytes.TrimSpace(content)
	return len(text) > 0 && strings.IndexByte("{[/", text[0]) >= 0
}

// parseJSON does not go through the YAML parser, which refuses some JSON: tabs, escaped slashes and escaped emoji.
func parseJSON(content []byte) (*yaml.Node, error) {
	if bytes.Count(content, []byte("{"))+bytes.Count(content, []byte("[")) > MaxBrackets {
		return nil, fmt.Errorf("from line 1 on: it has more than %d lists and objects", MaxBrackets)
	}
	// The parser wants a line end after a last comment.
	content = append(bytes.Clone(content), '\n')
	value, err := hujson.Parse(content)
	if err == nil {
		return (&converter{content: content, line: 1}).node(value), nil
	}
	// Only comments and white space can go before a value and leave the document valid.
	if _, err := hujson.Parse(append(content, "null"...)); err == nil {
		return nil, nil
	}
	place, problem, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	return nil, fmt.Errorf("%s: not valid JSON: %.200s", place, problem)
}

// A converter turns JSON values into nodes. It meets them in the order of the file, and counts lines on the way.
type converter struct {
	content []byte
	offset  int
	line    int
}

func (c *converter) node(value hujson.Value) *yaml.Node {
	c.line += bytes.Count(c.content[c.offset:value.StartOffset], []byte("\n"))
	c.offset = value.StartOffset
	node := &yaml.Node{Line: c.line}
	switch value := value.Value.(type) {
	case *hujson.Object:
		node.Kind = yaml.MappingNode
		for _, member := range value.Members {
			node.Content = append(node.Content, c.node(member.Name), c.node(member.Value))
		}
	case *hujson.Array:
		node.Kind = yaml.SequenceNode
		for _, element := range value.Elements {
			node.Content = append(node.Content, c.node(element))
		}
	case hujson.Literal:
		node.Kind = yaml.ScalarNode
		node.Value = value.String()
		if value.Kind() == '"' {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	node.Tag = node.ShortTag()
	return node
}
