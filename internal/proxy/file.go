package proxy

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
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
	file *file
}

type file struct {
	path    string
	environ settings.Environ
	secrets []string // the values of secret variables that have been put in
}

// ReadFile reads YAML or JSON, with or without comments.
func ReadFile(path string, environ settings.Environ) (Value, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return Value{}, err
	}
	node, err := configfile.Read(absolute)
	return Value{node: node, name: "the file", file: &file{path: absolute, environ: environ}}, err
}

func parse(content []byte, f *file) (Value, error) {
	node, err := configfile.Parse(f.path, content)
	return Value{node: node, name: "the file", file: f}, err
}

// Name returns the key that the value stands under.
func (v Value) Name() string { return v.name }

// Errorf returns an error about the value.
func (v Value) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s %s", v.file.path, v.node.Line, v.name, fmt.Sprintf(format, args...))
}

func (v Value) inner(name string, node *yaml.Node) Value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Value{node, name, v.file}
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
	for _, member := range members {
		meant := near.Names(member.name, slices.Sorted(maps.Keys(fields)), 1)
		switch {
		case len(meant) == 0:
			unknown = append(unknown, member)
		case !strings.EqualFold(plain(member.name), plain(meant[0])):
			err = errors.Join(err, member.Errorf("is not known; did you mean %s?", meant[0]))
		default:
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
		return count(into)(v)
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
			err = errors.Join(err, member.store(&text))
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
	if !ok {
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
