package repotest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const root = "../../.."

func servers(t *testing.T) []string {
	t.Helper()
	mains, err := filepath.Glob(filepath.Join(root, "*", "main.go"))
	if err != nil || len(mains) == 0 {
		t.Fatalf("no servers found: %v", err)
	}
	for i, path := range mains {
		mains[i] = filepath.Base(filepath.Dir(path))
	}
	return mains
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, filepath.Join(path...)))
	servetest.Must(t, err)
	return string(data)
}

func TestEveryToolIsPortable(t *testing.T) {
	for _, server := range servers(t) {
		var tools []mcp.Tool
		servetest.Must(t, json.Unmarshal([]byte(read(t, server, "testdata", "tools.json")), &tools))
		for _, definition := range tools {
			where := server + "." + definition.Name
			// Cursor hides a tool whose name, with its server's, reaches 60 characters.
			if !regexp.MustCompile(`^[a-z0-9_]+$`).MatchString(definition.Name) || len(where) >= 60 {
				t.Errorf("%s: some client would refuse this name", where)
			}
			if definition.Description == "" || len(definition.Description) > 400 {
				t.Errorf("%s: the description must have 1 to 400 characters", where)
			}
			if a := definition.Annotations; a == nil || a.DestructiveHint == nil || a.OpenWorldHint == nil {
				t.Errorf("%s: an annotation is missing", where)
			}
			lintInput(t, where, definition.InputSchema, true)
		}
	}
}

func lintInput(t *testing.T, where string, node any, top bool) {
	t.Helper()
	schema, _ := node.(map[string]any)
	for key := range schema {
		if !slices.Contains([]string{"type", "description", "enum", "items", "properties", "required"}, key) {
			t.Errorf("%s: some client refuses the keyword %s", where, key)
		}
	}
	if _, ok := schema["enum"]; ok && schema["type"] != "string" {
		t.Errorf("%s: only a string may have an enum", where)
	}
	switch schema["type"] {
	case "string", "integer", "number", "boolean":
	case "array":
		lintInput(t, where+"[]", schema["items"], false)
	case "object":
		properties, ok := schema["properties"].(map[string]any)
		if !ok || len(properties) == 0 && !top {
			t.Errorf("%s: an object needs properties", where)
		}
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			if property, _ := properties[name].(map[string]any); property["description"] == nil {
				t.Errorf("%s.%s: no description", where, name)
			}
			lintInput(t, where+"."+name, properties[name], false)
		}
	default:
		t.Errorf("%s: the type is %v, not one name", where, schema["type"])
	}
}

func TestCatalogueOfServers(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Server | What it does |\n|---|---|\n")
	for _, server := range servers(t) {
		_, rest, _ := strings.Cut(read(t, server, "README.md"), "<!-- summary -->\n")
		summary, _, _ := strings.Cut(rest, "\n")
		fmt.Fprintf(&table, "| [%s](%[1]s/README.md) | %s |\n", server, summary)
	}
	servetest.Region(t, filepath.Join(root, "README.md"), "servers", table.String())
}

func TestCatalogueOfCommonSettings(t *testing.T) {
	table := servetest.SettingsTable(settings.Describe(new(serve.Common)))
	servetest.Region(t, filepath.Join(root, "docs", "settings.md"), "settings", table)
	servetest.Region(t, filepath.Join(root, "docs", "http.md"), "settings", servetest.SettingsTable(settings.Describe(new(httpserver.Config))))
}

func TestCatalogueOfPackages(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Package | What it does |\n|---|---|\n")
	for line := range strings.Lines(run(t, root, "go", "list", "-find", "-f", "{{.ImportPath}} {{.Doc}}", "./internal/...")) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), "/internal/")
		folder, summary, _ := strings.Cut(line, " ")
		fmt.Fprintf(&table, "| `%s` | %s |\n", folder, strings.TrimPrefix(summary, "Package "+filepath.Base(folder)+" "))
	}
	servetest.Region(t, filepath.Join(root, "docs", "architecture.md"), "packages", table.String())
}

func TestCatalogueOfSizes(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Server | Tools | Characters |\n|---|---|---|\n")
	for _, server := range servers(t) {
		var tools []struct {
			Name        string          `json:"name"`
			Description string          `json:"description"`
			InputSchema json.RawMessage `json:"inputSchema"`
		}
		servetest.Must(t, json.Unmarshal([]byte(read(t, server, "testdata", "tools.json")), &tools))
		fmt.Fprintf(&table, "| %s | %d | %d |\n", server, len(tools), tool.Size(tools))
	}
	servetest.Region(t, filepath.Join(root, "docs", "performance.md"), "sizes", table.String())
}
