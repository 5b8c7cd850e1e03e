package jsontree

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Marshal writes compact JSON with <, > and & as themselves.
func Marshal(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}

// Encode is Marshal for values that always have a JSON form.
func Encode(value any) []byte {
	data, _ := Marshal(value)
	return data
}

// JSON returns the value as Marshal would write it.
func (n *Node) JSON() []byte { return n.appendTo(nil) }

// MarshalJSON implements json.Marshaler.
func (n *Node) MarshalJSON() ([]byte, error) { return n.JSON(), nil }

func (n *Node) appendTo(out []byte) []byte {
	switch n.Kind {
	case String:
		return appendString(out, n.Value)
	case Array:
		return append(n.appendChildren(append(out, '[')), ']')
	case Object:
		return append(n.appendChildren(append(out, '{')), '}')
	default:
		return append(out, n.Value...)
	}
}

func (n *Node) appendChildren(out []byte) []byte {
	for i, child := range n.Children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Object {
			out = append(appendString(out, child.Key), ':')
		}
		out = child.appendTo(out)
	}
	return out
}

func appendString(out []byte, text string) []byte {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(out, Encode(text)...)
	}
	out = append(out, '"')
	out = append(out, text...)
	return append(out, '"')
}
