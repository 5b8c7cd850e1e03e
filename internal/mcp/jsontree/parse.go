package jsontree

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Parse reads one JSON value.
func Parse(data []byte) (*Node, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(any)) // for its message
	}
	p := parser{rest: string(data)}
	return p.value(), nil
}

// ParseContainer returns the object or array that text holds, or nil if it is anything else.
func ParseContainer(text string) *Node {
	if strings.IndexAny(strings.TrimSpace(text), "[{") != 0 {
		return nil
	}
	node, _ := Parse([]byte(text))
	return node
}

// A parser walks JSON that is known to be valid, so it checks nothing. It is
// several times as fast as the tokens of a json.Decoder, and every call goes through it.
type parser struct{ rest string }

func (p *parser) skipSeparators() { p.rest = strings.TrimLeft(p.rest, " \t\r\n,:") }

func (p *parser) take(length int) string {
	taken := p.rest[:length]
	p.rest = p.rest[length:]
	return taken
}

func (p *parser) value() *Node {
	p.skipSeparators()
	switch p.rest[0] {
	case '"':
		return NewString(p.text())
	case '[':
		return p.container(Array)
	case '{':
		return p.container(Object)
	case 'n':
		return &Node{Kind: Null, Value: p.take(len("null"))}
	case 't':
		return &Node{Kind: Bool, Value: p.take(len("true"))}
	case 'f':
		return &Node{Kind: Bool, Value: p.take(len("false"))}
	}
	after := strings.TrimLeft(p.rest, "0123456789+-.eE")
	return &Node{Kind: Number, Value: p.take(len(p.rest) - len(after))}
}

func (p *parser) container(kind Kind) *Node {
	node := &Node{Kind: kind}
	p.take(1)
	for p.skipSeparators(); p.rest[0] != ']' && p.rest[0] != '}'; p.skipSeparators() {
		var key string
		if kind == Object {
			key = p.text()
		}
		child := p.value()
		child.Key = key
		node.Children = append(node.Children, child)
	}
	p.take(1)
	return node
}

func (p *parser) text() string {
	end, escaped := 1, false
	for ; p.rest[end] != '"'; end++ {
		if p.rest[end] == '\\' {
			escaped = true
			end++
		}
	}
	quoted := p.take(end + 1)
	if !escaped && utf8.ValidString(quoted) {
		return quoted[1:end]
	}
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // it is valid
	return text
}
