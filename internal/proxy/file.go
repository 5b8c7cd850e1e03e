package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/text/near"
)

const maxFile = 4 << 20

var variable = regexp.MustCompile(`\$?\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)

// jsonToYAML removes what JSON allows and the YAML parser does not: tabs between values, and escaped slashes.
var jsonToYAML = strings.NewReplacer("\t", " ", `\\`, `\\`, `\/`, "/")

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
	opened, err := os.Open(path)
	if err != nil {
		return Value{}, err
	}
	defer opened.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(opened, unicode.BOMOverride(transform.Nop)), maxFile+1))
	if err != nil {
		return Value{}, err
	}
	if len(content) > maxFile {
		return Value{}, fmt.Errorf("%s is larger than %d MiB", path, maxFile>>20)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return Value{}, err
	}
	return parse(content, &file{path: absolute, environ: environ})
}

func parse(content []byte, f *file) (Value, error) {
	// What is no JSON may still be YAML, whose error names the line as well.
	if standard, err := hujson.Standardize(append(bytes.Clone(content), '\n')); err == nil {
		content = []byte(jsonToYAML.Replace(string(standard)))
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		problem := strings.Replace(strings.TrimPrefix(err.Error(), "yaml: "), "any token", "any token, such as a tab or a backtick", 1)
		if strings.HasPrefix(problem, "found") { // the parser leaves the first line unnamed
			problem = "line 1: " + problem
		}
		return Value{}, fmt.Errorf("%s, %s", f.path, problem)
	}
	if len(document.Content) == 0 {
		return Value{}, fmt.Errorf("%s is empty", f.path)
	}
	return Value{node: document.Content[0], name: "the file", file: f}, nil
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
// *[]string, *map[string]string or func(Value) error.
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
		text, err := v.Text()
		var ok bool
		if *into, ok = settings.ParseBool(text); !ok && err == nil {
			return v.Errorf("must be true or false")
		}
		return err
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
func (v Value) Text() (text string, err error) {
	if v.node.Kind != yaml.ScalarNode {
		return "", v.Errorf("must be a single value; put quotes around one that holds brackets or braces")
	}
	if v.isNull() {
		return "", nil
	}
	if strings.Contains(v.node.Value, "${input:") {
		return "", v.Errorf("uses ${input:…}, which only VS Code can ask for; use a variable, as in ${API_KEY}")
	}
	text = variable.ReplaceAllStringFunc(v.node.Value, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		parts := variable.FindStringSubmatch(reference)
		value := v.file.environ.Get(parts[1])
		switch {
		case redact.NamesSecret(parts[1]) && value != "":
			v.file.secrets = append(v.file.secrets, value)
		case value == "" && parts[2] == "":
			err = v.Errorf("uses %s, which is not set; ${%s:-} allows that, and $%[1]s is the text itself", reference, parts[1])
		case value == "":
			return strings.TrimPrefix(parts[2], ":-")
		}
		return value
	})
	return text, err
}
