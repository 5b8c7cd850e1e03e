package config

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcps/mcps/internal/mcp/redact"
)

var variable = regexp.MustCompile(`\$?\$\{(?:env:)?(\w+|/)(:-[^}]*)?\}`)

// expand puts the variables into a text.
func (v Value) expand(text string) (expanded string, err error) {
	if strings.Contains(text, "${input:") {
		return "", v.Errorf("uses ${input:…}, which only VS Code can ask for; use a variable, as in ${API_KEY}")
	}
	expanded = variable.ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		parts := variable.FindStringSubmatch(reference)
		value := v.file.lookUp(parts[1])
		switch {
		case strings.TrimSpace(value) != "":
			v.file.secrets = append(v.file.secrets, redact.In(parts[1], value)...)
		case parts[2] == "":
			err = v.Errorf("uses %s, which is not set; ${%s:-} allows that, and $%[1]s is the text itself", reference, parts[1])
		default:
			return strings.TrimPrefix(parts[2], ":-")
		}
		return value
	})
	return expanded, err
}

// Variables returns the names of those in the environment that the file has used so far.
func (v Value) Variables() []string { return v.file.used }

// lookUp returns a variable of the environment, or else one of those that VS Code and Cursor define.
func (f *file) lookUp(name string) string {
	if value := f.environ.Get(name); value != "" {
		f.used = append(f.used, name)
		return value
	}
	// An editor keeps its file in a folder of its own inside the workspace.
	workspace := filepath.Dir(f.path)
	if folder := filepath.Base(workspace); folder == ".vscode" || folder == ".cursor" {
		workspace = filepath.Dir(workspace)
	}
	switch name {
	case "workspaceFolder":
		return workspace
	case "workspaceFolderBasename":
		return filepath.Base(workspace)
	case "userHome":
		return f.environ.Home()
	case "pathSeparator", "/":
		return string(filepath.Separator)
	}
	return ""
}

// resolve makes a path in the file absolute.
func (f *file) resolve(path string) string {
	path = f.environ.ExpandHome(path)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.path), path)
}
