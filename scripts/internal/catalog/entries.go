package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/configfile"
)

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

// AddText adds the entries in the text of a setting. An error starts with that setting's name.
func (l *List) AddText(setting, text string) error {
	root, err := configfile.Parse(setting, []byte(text))
	if err != nil {
		return err
	}
	if err := l.add(root, ""); err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	return nil
}

// AddFile adds the entries in a JSON or YAML file. Their relative paths start at its folder.
func (l *List) AddFile(path string) error {
	root, err := configfile.Read(path)
	if err != nil {
		return err
	}
	if err := l.add(root, filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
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
	s.Command, err = proc.Split(e.Command)
	if err != nil {
		return s, fmt.Errorf("command: %w", err)
	}
	s.Interpreter, err = proc.Split(e.Interpreter)
	if err != nil {
		return s, fmt.Errorf("interpreter: %w", err)
	}
	s.Timeout, err = settings.ParseDuration(cmp.Or(strings.TrimSpace(e.Timeout), "0"))
	if err != nil {
		return s, fmt.Errorf("timeout %w", err)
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
	// A command that is a path, not a name for PATH to find, is located like the other paths.
	if s.Command != nil && s.Interpreter == nil && filepath.Base(s.Command[0]) != s.Command[0] {
		s.Command[0] = l.locate(s.Command[0], base)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if name == "" || strings.Contains(name, "=") {
			return s, fmt.Errorf("env: %q is not the name of a variable", name)
		}
		s.Env = append(s.Env, name+"="+e.Env[name])
	}
	s.Typed = e.Parameters != nil
	if s.Typed {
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
	path = l.Environ.ExpandHome(path)
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(base, path)) // with no current folder, running it says so
	}
	return path
}
