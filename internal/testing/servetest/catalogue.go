package servetest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// Catalogue holds a server's testdata/tools.json and the generated parts of its
// README to the code. env should make it offer every tool that it has.
func Catalogue[Config any](t *testing.T, s serve.Server[Config], env ...string) {
	t.Helper()
	tools, err := s.Tools(Environ(t, env...))
	Must(t, err)
	var snapshot strings.Builder
	encoder := json.NewEncoder(&snapshot)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	var definitions []any
	for _, t := range tools {
		definitions = append(definitions, serve.Definition(t))
	}
	Must(t, encoder.Encode(definitions))
	Golden(t, filepath.Join("testdata", "tools.json"), snapshot.String())

	Region(t, "README.md", "summary", s.Summary+"\n")
	Region(t, "README.md", "tools", toolTables(tools)+simpleSet(t, s, tools, env))
	own := settings.Describe(new(Config))
	table := "It takes only the [common settings](../docs/settings.md).\n"
	if len(own) > 0 {
		table = SettingsTable(own) + "\nIt also takes the [common settings](../docs/settings.md).\n"
	}
	Region(t, "README.md", "settings", table)
}

// simpleSet words the tools of MCP_TOOLSET=simple, if the server has such, and holds them to what a small model can take in.
func simpleSet[Config any](t *testing.T, s serve.Server[Config], full []tool.Tool, env []string) string {
	t.Helper()
	const mostTools, mostCharacters = 8, 1500
	tools, err := s.Tools(Environ(t, append(env, "MCP_TOOLSET=simple")...))
	Must(t, err)
	if slices.EqualFunc(tools, full, func(a, b tool.Tool) bool { return a.Name == b.Name && a.Description == b.Description }) {
		return ""
	}
	var shown []any
	var calls []string
	for _, t := range tools {
		shown = append(shown, map[string]any{"name": t.Name, "description": t.Description, "inputSchema": t.Input})
		calls = append(calls, fmt.Sprintf("%s(%s)", t.Name, strings.Join(t.Input.Names(), ", ")))
	}
	if size := tool.Size(shown); len(tools) > mostTools || size > mostCharacters {
		t.Errorf("the simple set has %d tools in %d characters", len(tools), size)
	}
	return "\n### With MCP_TOOLSET=simple\n\n" + codeList(calls) + ". See [small models](../docs/small-models.md).\n"
}

func updating() bool { return os.Getenv("TEST_UPDATE") != "" }

// Golden holds a file to want. With TEST_UPDATE set it writes the file instead.
func Golden(t *testing.T, path, want string) {
	t.Helper()
	have, _ := os.ReadFile(path) // a missing file shows in the diff
	switch {
	case string(have) == want:
	case updating():
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(want), 0o644))
	default:
		t.Errorf("%s is stale; run make generate\n%s", path, udiff.Unified(path, "the code", string(have), want))
	}
}

// Region is Golden for the text between <!-- name --> and <!-- /name -->.
func Region(t *testing.T, path, name, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	begin, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(data), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s needs the lines %q and %q", path, strings.TrimSpace(begin), end)
	}
	Golden(t, path, before+begin+want+end+after)
}

func toolTables(tools []tool.Tool) string {
	var sections []string
	for _, t := range tools {
		section := fmt.Sprintf("### %s\n\n%s\n", t.Name, t.Description)
		if rows := argumentRows(t.Input, ""); rows != "" {
			section += "\n| Argument | Type | Meaning |\n|---|---|---|\n" + rows
		}
		if t.Output != nil {
			var fields []string
			for _, p := range t.Output.Properties {
				fields = append(fields, p.Name)
			}
			section += "\nReturns " + codeList(fields) + ".\n"
		}
		sections = append(sections, section)
	}
	return strings.Join(sections, "\n")
}

func argumentRows(s *tool.Schema, prefix string) string {
	var rows strings.Builder
	for _, p := range s.Properties {
		rows.WriteString(row(codeList([]string{prefix + p.Name})+also(p.Aliases), p.Signature(), p.Description()))
		rows.WriteString(argumentRows(p, prefix+p.Name+"."))
		if p.Type == "array" {
			rows.WriteString(argumentRows(p.Items, prefix+p.Name+"[]."))
		}
	}
	return rows.String()
}

// SettingsTable renders settings as Markdown.
func SettingsTable(all []settings.Setting) string {
	var table strings.Builder
	table.WriteString("| Setting | Default | Meaning |\n|---|---|---|\n")
	for _, s := range all {
		var fallback string
		if s.Required {
			fallback = "required"
		} else if s.Default != "" {
			fallback = "`" + s.Default + "`"
		}
		table.WriteString(row("`"+s.Name+"`"+also(s.OtherNames()), fallback, s.Help))
	}
	return table.String()
}

func also(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " (or " + codeList(names) + ")"
}

func codeList(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

func row(name, kind, meaning string) string {
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "\n", " ")
	return fmt.Sprintf("| %s | %s | %s |\n", name, kind, escape.Replace(meaning))
}
