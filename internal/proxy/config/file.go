// Package config reads a file that lists MCP servers, in the layout of any client.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/text/configfile"
	"github.com/mcps/mcps/internal/text/near"
)

// A Value is a part of a configuration file. Its errors name the file and the line.
type Value struct {
	node *yaml.Node
	name string // the key that it stands under
	line int    // of that key, since a mapping or a list starts below it
	file *file
}

type file struct {
	path    string
	environ settings.Environ
	secrets []string // the values of secret variables that have been put in
	used    []string // the names of the environment's variables that have been put in
}

// ReadFile reads YAML or JSON, with or without comments.
func ReadFile(path string, environ settings.Environ) (Value, error) {
	content, err := configfile.Content(path)
	if err != nil {
		return Value{}, err
	}
	return Parse(path, content, environ)
}

// Parse is ReadFile for content that has been read.
func Parse(path string, content []byte, environ settings.Environ) (Value, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return Value{}, err
	}
	return parse(content, &file{path: absolute, environ: environ})
}

func parse(content []byte, f *file) (Value, error) {
	node, err := configfile.Parse(f.path, content)
	return Value{node: node, name: "the file", file: f}, err
}

// Name returns the key that the value stands under.
func (v Value) Name() string { return v.name }

// Errorf returns an error about the value.
func (v Value) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s %s", v.file.path, cmp.Or(v.line, v.node.Line), v.name, fmt.Sprintf(format, args...))
}

func (v Value) inner(name string, node *yaml.Node) Value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Value{node: node, name: name, file: v.file}
}

// IsBlank reports whether the value is a text that holds nothing.
func (v Value) IsBlank() bool {
	text, err := v.Text()
	return err == nil && strings.TrimSpace(text) == ""
}

func (v Value) isNull() bool { return v.node.Tag == "!!null" }

// Members returns the values of a mapping, in order. Nothing counts as an empty one.
func (v Value) Members() ([]Value, error) {
	if v.node.Kind != yaml.MappingNode && !v.isNull() {
		return nil, v.Errorf("must be a mapping of names to values")
	}
	var members []Value
	for pair := range slices.Chunk(v.node.Content, 2) {
		member := v.inner(pair[0].Value, pair[1])
		member.line = pair[0].Line
		switch {
		case pair[0].Tag == "!!merge":
			return nil, v.inner("<<", pair[0]).Errorf("is not supported; write the keys out")
		case slices.ContainsFunc(members, func(m Value) bool { return m.name == member.name }):
			return nil, v.inner(member.name, pair[0]).Errorf("is given twice")
		}
		members = append(members, member)
	}
	return members, nil
}

// Fields maps the keys of a mapping to where their values go: a *string, *bool,
// *int, *time.Duration, *[]string, *map[string]string or func(Value) error.
type Fields map[string]any

// Decode fills the fields. Keys are matched whatever their case and separators.
// One that resembles a field is an error; the others, other programs', are returned.
func (v Value) Decode(fields Fields) (unknown []Value, err error) {
	members, err := v.Members()
	given := map[string]bool{}
	for _, member := range members {
		meant := near.Names(member.name, slices.Sorted(maps.Keys(fields)), 1)
		switch {
		case len(meant) == 0:
			unknown = append(unknown, member)
		case !strings.EqualFold(plain(member.name), plain(meant[0])):
			err = errors.Join(err, member.Errorf("is not known; did you mean %s?", meant[0]))
		case given[meant[0]]:
			err = errors.Join(err, member.Errorf("is given twice"))
		default:
			given[meant[0]] = true
			err = errors.Join(err, member.store(fields[meant[0]]))
		}
	}
	return unknown, err
}

func plain(key string) string { return strings.NewReplacer("_", "", "-", "").Replace(key) }

func (v Value) store(into any) (err error) {
	switch into := into.(type) {
	case func(Value) error:
		return into(v)
	case *string:
		*into, err = v.Text()
	case *bool:
		*into, err = v.boolean()
	case *int:
		return v.count(into)
	case *time.Duration:
		return duration(into, "s")(v)
	case *[]string:
		*into, err = v.list()
	case *map[string]string:
		var members []Value
		members, err = v.Members()
		*into = map[string]string{}
		for _, member := range members {
			var text string
			err = errors.Join(err, member.store(&text), member.checkNotMisplaced())
			(*into)[member.name] = text
		}
	}
	return err
}

func (v Value) boolean() (bool, error) {
	text, err := v.Text()
	if err != nil {
		return false, err
	}
	value, ok := settings.ParseBool(text)
	if !ok || v.IsBlank() {
		return false, v.Errorf("must be true or false")
	}
	return value, nil
}

// list takes one value as a list of one. The result is not nil.
func (v Value) list() ([]string, error) {
	nodes := v.node.Content
	if v.node.Kind != yaml.SequenceNode && !v.isNull() {
		nodes = []*yaml.Node{v.node}
	}
	items := make([]string, len(nodes))
	for i, node := range nodes {
		if err := v.inner(v.name, node).store(&items[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// Text returns a single value, with its variables put in.
func (v Value) Text() (string, error) {
	if v.node.Kind != yaml.ScalarNode {
		return "", v.Errorf("must be a single value; put quotes around one that holds brackets or braces")
	}
	if v.isNull() {
		return "", nil
	}
	return v.expand(v.node.Value)
}

// duration reads a length of time, in which a bare number counts the given unit.
func duration(into *time.Duration, unit string) func(Value) error {
	return func(v Value) error {
		text, err := v.Text()
		if err != nil || text == "" {
			return err
		}
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += unit
		}
		*into, err = settings.ParseDuration(text)
		if err != nil {
			return v.Errorf("%v", err)
		}
		return nil
	}
}

func (v Value) count(into *int) error {
	text, err := v.Text()
	if err != nil {
		return err
	}
	*into, err = strconv.Atoi(text)
	if err != nil {
		return v.Errorf("must be a whole number")
	}
	return nil
}
