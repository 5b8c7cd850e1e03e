package config

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func read(t *testing.T, content string) ([]Spec, error) {
	t.Helper()
	file, err := ReadFile(filepath.Join(servetest.Folder(t, servetest.Files{"f": content}), "f"), []string{"WORD=a: b", "API_KEY=hunter22"})
	if err != nil {
		return nil, err
	}
	return file.Servers(nil, nil)
}

func TestEveryClientsLayoutGivesTheSameServer(t *testing.T) {
	const entry = `{"my-tool": {"type": "stdio", "command": "a\/b", "args": ["${WORD}", 5, "$${X}", "${NONE:-z}"], "timeout": 90}}`
	const desktop = "{\r\n\t// mine\r\n\t\"preferences\": {},\r\n\t\"mcpServers\": " + entry + ",\r\n}"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(desktop)
	servetest.Must(t, err)
	for _, content := range []string{
		desktop, "\ufeff" + desktop, utf16, `{"servers": ` + entry + `}`,
		`{"name": "a character", "settings": {"mcp": {"servers": ` + entry + `}}}`,
		"name: model\nmcp:\n  stdio: |\n    {\"mcpServers\": " + entry + "}\n",
		"servers:\n  my-tool:\n    command: a/b\n    args:\n      - ${env:WORD}\n      - 5\n      - $${X}\n      - z\n" +
			"    timeoutInMillis: 90000\n",
	} {
		specs, err := read(t, content)
		servetest.Must(t, err)
		servetest.Equal(
			t,
			specs,
			[]Spec{
				{
					Name:       "my-tool",
					Command:    "a/b",
					Args:       []string{"a: b", "5", "${X}", "z"},
					Prefix:     "my_tool_",
					Timeout:    90 * time.Second,
					MaxRetries: -1,
				},
			},
		)
	}
}

func TestAnErrorNamesItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"servers:\n  a:\n    read_onlly: true":           "line 3: read_onlly is not known; did you mean read_only?",
		"servers:\n  a:\n    readOnly: maybe":            "line 3: readOnly must be true or false",
		"servers:\n  a:\n    env:\n      K: ${NO}":       "line 4: K uses ${NO}, which is not set",
		"servers:\n  a:\n    url: ${input:url}":          "line 3: url uses ${input:…}, which only VS Code can ask for",
		"servers:\n  a:\n  a:":                           "line 3: a is given twice",
		"servers:\n  a: {command: x, url: y}":            "line 2: a must have only one of",
		"servers:\n  a:\n    exclude: write, edit":       "write a list as [a, b]",
		"servers:\n  a:\n\tcommand: x":                   "line 3",
		"mcp:\n  stdio: |\n    {\"servers\": 5}":         "line 3: servers must be a mapping",
		"{\n\"mcpServers\": {\n\"a\": {\"x\" 1}}\n}":     "line",
		"```yaml\nservers:":                              "line 1: found character that cannot start any token, such as a tab or a backtick",
		"servers: {a: }\nread_only: true":                "line 2: read_only would limit nothing here",
		"servers:\n  a:\n    env:\n      exclude: write": "line 4: exclude would limit nothing here",
		"servers:\n  a:\n    exclude:":                   "must be a list of tools",
		"servers:\n  a:\n    exclude: true":              "must be a list of tools",
		"servers:\n  a:\n    read_only:":                 "must be true or false",
		"servers: {a: {read_only: on, readOnly: no}}":    "readOnly is given twice",
		"servers: {a: {command: x, deny: [write]}}":      "could be a limit",
		"servers: {a: {command: x, confirm: write}}":     "could be a limit",
		"servers: {a: {endpoint: 'http://h/mcp'}}":       "has no command or url",
		"servers: {a: {url: '${NO:-}'}}":                 "url is blank",
		"hello: 1":                                       "lists no server",
		"":                                               "is empty",
	} {
		if _, err := read(t, content); err == nil {
			t.Errorf("no error for %q", content)
		} else {
			servetest.Contains(t, err.Error(), want)
		}
	}
	_, err := read(t, "servers:\n  a:\n    disabled: true\n    env: {K: '${NO}'}")
	servetest.Must(t, err)
}

func TestAnyArgumentSurvivesJSON(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		args := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a \t\n\\/\"'#:{}[],*&é😀<"))), 1, 4).Draw(r, "args")
		content, err := json.MarshalIndent(
			map[string]any{"mcpServers": map[string]any{"a": map[string]any{"command": "x", "args": args}}},
			"",
			"\t",
		)
		servetest.Must(t, err)
		specs, err := read(t, string(content))
		servetest.Must(t, err)
		servetest.Equal(t, specs[0].Args, args)
	})
}

func FuzzServers(f *testing.F) {
	f.Add("servers:\n  a: &a {url: 'http://h/sse', headers: {K: v}, include: [x*]}\n  b: *a")
	f.Add("mcp: &m\n  mcp: *m\n  stdio: *m")
	f.Fuzz(func(t *testing.T, content string) {
		value, err := parse([]byte(content), &file{path: "f"})
		if err == nil {
			_, err = value.Servers(nil, nil)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "f") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestAnotherClientsKeys(t *testing.T) {
	specs, err := read(t, "servers: {shell: {httpUrl: 'http://h/mcp', autoApprove: [a], trust: true, exclude: a, excludeTools: b}}")
	servetest.Must(t, err)
	s := specs[0]
	servetest.Equal(t, []any{s.Own, s.URL, s.Exclude}, []any{"", "http://h/mcp", []string{"b", "a"}})
	servetest.Equal(t, s.Ignored, []string{"autoApprove", "trust"})
}
