package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/bom"
)

// Version is the format that is read and written. A file with no "version" has it.
const Version = 1

// parse reads a file's content, taking from last the records whose text is the same.
func parse[T Record](data []byte, name string, last *List[T]) (*List[T], error) {
	if !bytes.HasPrefix(data, []byte("{")) { // decoding copies, which the usual file is spared
		data = bom.Decode(data)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return emptyList[T](name), nil
	}
	p := parser[T]{data: data, known: last.entries}
	list, err := p.document(name)
	if err != nil {
		return nil, p.locate(err)
	}
	return list, nil
}

type parser[T Record] struct {
	data []byte
	at   int

	known     []*entry[T]
	expected  int // the index in known of the record that probably comes next
	positions map[string]int
}

func (p *parser[T]) document(name string) (*List[T], error) {
	list, err := p.head(name)
	if err != nil {
		return nil, err
	}
	if list.tail == "" {
		list.entries, err = p.records()
		if err != nil {
			return nil, err
		}
		list.tail = string(p.data[p.at:])
	}
	// What surrounds the records is checked as a document with an empty list.
	var rest map[string]json.RawMessage
	if err := json.Unmarshal([]byte(list.head+list.tail), &rest); err != nil {
		return nil, err
	}
	if string(rest[name]) != "[]" {
		return nil, fmt.Errorf("%q appears twice", name)
	}
	if version, ok := rest["version"]; ok && string(version) != fmt.Sprint(Version) {
		return nil, fmt.Errorf("its format is version %.20s, and this release reads version %d", version, Version)
	}
	return list, nil
}

// head reads up to the start of the list. Where that is null or absent, it returns a whole empty list.
func (p *parser[T]) head(name string) (*List[T], error) {
	decoder := json.NewDecoder(bytes.NewReader(p.data))
	wrongShape := fmt.Errorf(`it must have the form {%q: [...]}`, name)
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, wrongShape
	}
	if !decoder.More() && json.Valid(p.data) {
		return emptyList[T](name), nil
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		if key != name {
			if err := decoder.Decode(new(json.RawMessage)); err != nil {
				return nil, err
			}
			continue
		}
		token, err := decoder.Token()
		p.at = int(decoder.InputOffset())
		switch {
		case err != nil:
			return nil, err
		case token == json.Delim('['):
			return &List[T]{head: string(p.data[:p.at])}, nil
		case token == nil:
			return &List[T]{head: string(p.data[:p.at-len("null")]) + "[", tail: "]" + string(p.data[p.at:])}, nil
		}
		break
	}
	return nil, wrongShape
}

func (p *parser[T]) records() ([]*entry[T], error) {
	entries := make([]*entry[T], 0, len(p.known)+16)
	for p.peek() != ']' {
		if len(entries) > 0 {
			if p.peek() != ',' {
				return nil, errors.New("a comma is missing")
			}
			p.at++
			p.peek()
		}
		e, err := p.record()
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
		p.at += len(e.text)
	}
	return entries, nil
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser[T]) peek() byte {
	for ; p.at < len(p.data); p.at++ {
		if c := p.data[p.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// record reads the next record. If its text is that of the last reading, it is not decoded again.
func (p *parser[T]) record() (*entry[T], error) {
	rest := p.data[p.at:]
	if p.expected < len(p.known) {
		if e := p.known[p.expected]; e.text != nil && bytes.HasPrefix(rest, e.text) {
			p.expected++
			return e, nil
		}
	}
	e := new(entry[T])
	decoder := json.NewDecoder(bytes.NewReader(rest))
	if err := decoder.Decode(&e.value); err != nil {
		return nil, err
	}
	e.text = bytes.Clone(rest[:decoder.InputOffset()])
	if !utf8.Valid(e.text) {
		return nil, errors.New("the text is not UTF-8")
	}
	if record, ok := any(&e.value).(interface{ Tidy() }); ok {
		record.Tidy()
	}
	p.resumeAfter(e.value.Key())
	return e, e.value.Check()
}

// resumeAfter finds the place in the last reading again, after a record that was changed or follows a deleted one.
func (p *parser[T]) resumeAfter(key string) {
	if p.expected == len(p.known) {
		return
	}
	if p.positions == nil {
		p.positions = make(map[string]int, len(p.known))
		for i, e := range p.known {
			p.positions[e.value.Key()] = i
		}
	}
	if i, ok := p.positions[key]; ok {
		p.expected = i + 1
	}
}

// locate says where a fault is, and in a person's words.
func (p *parser[T]) locate(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(p.data, new(json.RawMessage))); ok {
		p.at = int(syntax.Offset)
		err = syntax
	} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		subject := "a record"
		if kind.Field != "" {
			subject += "'s " + kind.Field
		}
		err = fmt.Errorf("%s cannot be a JSON %s", subject, kind.Value)
	}
	return fmt.Errorf("line %d: %w", 1+bytes.Count(p.data[:p.at], []byte("\n")), err)
}
