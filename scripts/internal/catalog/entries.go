package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
)

const maxFile = 8 << 20

type entry struct {
	Name        string               `yaml:"name"`
	Description string               `yaml:"description"`
	Content     string               `yaml:"content"`
	Path        string               `yaml:"path"`
	Command     string               `yaml:"command"`
	Interpreter string               `yaml:"interpreter"`
	Timeout     string               `yaml:"timeout"`
	WorkingDir  string               `yaml:"working_dir"`
	Env         map[string]string    `yaml:"env"`
	ReadOnly    bool                 `yaml:"read_only"`
	Parameters  *Parameters          `yaml:"parameters"`
	Unknown     map[string]yaml.Node `yaml:",inline"`
}

// A List is the entries read so far.
type List struct {
	Environ  settings.Environ
	Scripts  []Script
	Warnings []error // about keys that mean nothing
}

// AddJSON adds the entries in a JSON text.
func (l *List) AddJSON(text string) error {
	root, err := parseJSON([]byte(text))
	if err != nil {
		return err
	}
	return l.add(root, "")
}

// AddFile adds the entries in a JSON or YAML file. Their relative paths start at its folder.
func (l *List) AddFile(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFile {
		return fmt.Errorf("%s is larger than %d MiB", path, maxFile>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return err
	}
	root, err := parseJSON(data)
	if err != nil && !strings.EqualFold(filepath.Ext(path), ".json") {
		root, err = parseYAML(data)
	}
	if err == nil {
		err = l.add(root, filepath.Dir(path))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func parseYAML(data []byte) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, err
	}
	if next := any(nil); !errors.Is(decoder.Decode(&next), io.EOF) && next != nil {
		return nil, errors.New("it holds several YAML documents; put the entries in one list")
	}
	return document.Content[0], nil
}

func (l *List) add(root *yaml.Node, base string) error {
	var wrapped struct{ Scripts yaml.Node }
	if root.Kind == yaml.MappingNode && root.Decode(&wrapped) == nil {
		root = &wrapped.Scripts
	}
	if root.Kind != yaml.SequenceNode {
		return errors.New("it must be a list of entries, each with a name, a description, and one of content, path and command")
	}
	for i, node := range root.Content {
		var e entry
		var script Script
		err := decode(node, &e)
		if err == nil {
			script, err = l.build(e, base)
		}
		if err == nil && slices.ContainsFunc(l.Scripts, func(other Script) bool { return other.ToolName() == script.ToolName() }) {
			err = errors.New("an earlier entry has this name")
		}
		if err != nil {
			var named struct{ Name string }
			_ = node.Decode(&named) // it has no name, then
			return fmt.Errorf("entry %d (%q): %w", i+1, named.Name, err)
		}
		for _, key := range slices.Sorted(maps.Keys(e.Unknown)) {
			l.Warnings = append(l.Warnings, fmt.Errorf("entry %q has the unknown key %q, which is ignored", e.Name, key))
		}
		l.Scripts = append(l.Scripts, script)
	}
	return nil
}

func (l *List) build(e entry, base string) (s Script, err error) {
	s = Script{Name: strings.TrimSpace(e.Name), Description: strings.TrimSpace(e.Description), Content: e.Content, ReadOnly: e.ReadOnly}
	sources := slices.DeleteFunc([]string{e.Content, e.Path, e.Command}, func(text string) bool { return strings.TrimSpace(text) == "" })
	switch {
	case s.Name == "" || s.Description == "":
		return s, errors.New("name and description are required")
	case len(sources) != 1:
		return s, errors.New("it needs exactly one of content, path and command")
	}
	if err := tool.CheckName(s.ToolName()); err != nil {
		return s, err
	}
	if s.Command, err = proc.Split(e.Command); err != nil {
		return s, fmt.Errorf("command: %w", err)
	}
	if s.Interpreter, err = proc.Split(e.Interpreter); err != nil {
		return s, fmt.Errorf("interpreter: %w", err)
	}
	if s.Timeout, err = parseTimeout(e.Timeout); err != nil || s.Timeout < 0 {
		return s, fmt.Errorf("timeout must be seconds or a duration such as 5m, not %q", e.Timeout)
	}
	if e.WorkingDir != "" {
		s.Dir = l.locate(e.WorkingDir, base)
	}
	if base == "" {
		base = s.Dir
	}
	if e.Path != "" {
		s.Path = l.locate(e.Path, base)
	}
	if s.Command != nil && s.Interpreter == nil && filepath.Base(s.Command[0]) != s.Command[0] {
		s.Command[0] = l.locate(s.Command[0], base)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if name == "" || strings.Contains(name, "=") {
			return s, fmt.Errorf("env: %q is not the name of a variable", name)
		}
		s.Env = append(s.Env, name+"="+e.Env[name])
	}
	if s.Typed = e.Parameters != nil; s.Typed {
		s.Parameters = *e.Parameters
	}
	for _, p := range s.Parameters {
		if len(p.unknown) > 0 {
			return s, fmt.Errorf("parameter %q has the unknown key %q", p.Name, p.unknown[0])
		}
	}
	return s, nil
}

func (l *List) locate(path, base string) string {
	if path = l.Environ.ExpandHome(path); !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(base, path)) // with no current folder, running it says so
	}
	return path
}

func parseTimeout(text string) (time.Duration, error) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	return time.ParseDuration(text)
}
