package configedit_test

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/configedit"
)

type object = map[string]any

type kind struct {
	configedit.Format
	path []string
}

var (
	inJSON = kind{configedit.JSON(), []string{"servers", "new"}}
	inTOML = kind{configedit.TOML(), []string{"servers", "new"}}
	inYAML = kind{configedit.JSONInYAML("mcp", "stdio"), []string{"mcp", "stdio", "new"}}
	entry  = object{"command": "x"}
)

// Each is a file before and after entry is put in.
var additions = []struct {
	kind
	before, after string
}{
	{inJSON, "", "{\n  \"servers\": {\n    \"new\": {\n      \"command\": \"x\"\n    }\n  }\n}\n"},
	{inJSON, "// mine", "// mine\n{\n  \"servers\": {\n    \"new\": {\n      \"command\": \"x\"\n    }\n  }\n}\n"},
	{inJSON, `{"z":1.10,"servers":{"a":{}}}`, `{"z":1.10,"servers":{"a":{}, "new": {"command":"x"}}}`},
	{inJSON, `{"servers": null}`, `{"servers": {"new":{"command":"x"}}}`},
	{inJSON, `{"servers": {"a": 1}, "servers": {"b": 2}}`, `{"servers": {"a": 1}, "servers": {"b": 2, "new": {"command":"x"}}}`},
	{
		inJSON, "\ufeff{\r\n\t\"servers\": {\r\n\t\t\"a\": 1 // one\r\n\t}\r\n}",
		"\ufeff{\r\n\t\"servers\": {\r\n\t\t\"a\": 1, // one\r\n\t\t\"new\": {\r\n\t\t\t\"command\": \"x\"\r\n\t\t}\r\n\t}\r\n}",
	},
	{
		inJSON, "{\n    \"servers\": {\n        \"a\": 1,\n    },\n}\n",
		"{\n    \"servers\": {\n        \"a\": 1,\n        \"new\": {\n            \"command\": \"x\"\n        },\n    },\n}\n",
	},
	{inTOML, "", "[servers.new]\ncommand = \"x\"\n"},
	{inTOML, "# mine\nz = 1\n[servers.a]\nb = 2 # two\n", "# mine\nz = 1\n[servers.a]\nb = 2 # two\n\n[servers.new]\ncommand = \"x\"\n"},
	{inTOML, "servers.a.b = 2\r\n", "servers.a.b = 2\r\n\r\n[servers.new]\r\ncommand = \"x\"\r\n"},
	{inTOML, "servers = { a = 1 }\n", "servers = { new = { command = \"x\" }, a = 1 }\n"},
	{inTOML, "t = '''\n[servers.new]\n'''\n", "t = '''\n[servers.new]\n'''\n\n[servers.new]\ncommand = \"x\"\n"},
	{inYAML, "name: m # mine", "name: m # mine\nmcp:\n  stdio: |\n    {\n      \"new\": {\n        \"command\": \"x\"\n      }\n    }\n"},
	{inYAML, "mcp: {} # none\nz: 1\n", "mcp: # none\n  stdio: |\n    {\n      \"new\": {\n        \"command\": \"x\"\n      }\n    }\nz: 1\n"},
	{
		inYAML, "mcp:\n  stdio: |- # local\n     {\"a\": 1}\n\n  # far\n  remote: ''\n",
		"mcp:\n  stdio: |- # local\n     {\"a\": 1, \"new\": {\"command\":\"x\"}}\n\n  # far\n  remote: ''\n",
	},
	{inYAML, "mcp:\n  stdio: '{\"a\": 1}' # one\n", "mcp:\n  stdio: | # one\n    {\"a\": 1, \"new\": {\"command\":\"x\"}}\n"},
}

func TestAnEntryIsAddedInTheFilesOwnManner(t *testing.T) {
	for _, c := range additions {
		after, err := c.Put([]byte(c.before), c.path, entry)
		servetest.Must(t, err)
		servetest.Equal(t, string(after), c.after)

		removed, err := c.Remove(after, c.path)
		servetest.Must(t, err)
		if had, _ := c.Get([]byte(c.before), c.path[:len(c.path)-1]); had != nil && !strings.Contains(c.before, "'{") {
			servetest.Equal(t, string(removed), c.before)
		}
	}
}

func TestOnlyWhatDiffersIsRewritten(t *testing.T) {
	wanted := object{"command": "x", "env": object{"A": "1", "B": "2"}}
	for _, c := range []struct {
		kind
		before, after string
	}{
		{
			inJSON, `{"servers": {"new": {"env": {/* mine */ "A": "1"}, "old": 1, "command": "y"}}}`,
			`{"servers": {"new": {"env": {/* mine */ "A": "1", "B": "2"}, "command": "x"}}}`,
		},
		{
			inTOML, "[servers.'new']\ncommand = 'y' # mine\nold = [\n 1,\n]\n[servers.new.env]\nA = '1'\n\n# next\n[other]\n",
			"[servers.'new']\ncommand = \"x\" # mine\n[servers.new.env]\nA = '1'\nB = \"2\"\n\n# next\n[other]\n",
		},
		{
			inTOML, "[servers]\nnew = { command = 'x', env = { A = '1' }, old = 1 }\n",
			"[servers]\nnew = { command = 'x', env = { B = \"2\", A = '1' } }\n",
		},
		{inTOML, "servers.new.command = 'x'\n[z]\n", "servers.new.command = 'x'\nservers.new.env = { A = \"1\", B = \"2\" }\n[z]\n"},
	} {
		after, err := c.Put([]byte(c.before), c.path, wanted)
		servetest.Must(t, err)
		servetest.Equal(t, string(after), c.after)
	}
}

func TestAFileThatCannotBeReadNamesItsLine(t *testing.T) {
	for _, c := range []struct {
		kind
		content, want string
	}{
		{inJSON, "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{inJSON, "{\n“a”: 1}", "line 2"},
		{inJSON, "\n[]", "line 2: the file must hold an object"},
		{inJSON, "{\n\"servers\": []}", "line 2: servers must be an object"},
		{inJSON, "\xff\xfe{\x00}\x00", "save the file as UTF-8"},
		{inTOML, "a = 1\nb = \"C:\\work\"\n", "line 2"},
		{inTOML, "[a]\n[a]\n", "line 2"},
		{inTOML, "\nservers = 5\n", "line 2: servers must be a table"},
		{inYAML, "- name: a\n", "line 1: the file must hold keys"},
		{inYAML, "a: 1\na: 2\n", "line 2"},
		{inYAML, "a: 1\rmcp:\r  stdio: '{}'\r", "LF or CRLF"},
		{inYAML, "mcp:\n  stdio:\n    a: 1\n", "line 2: stdio must be a text"},
		{inYAML, "mcp:\n  stdio: |\n    {\n    \"a\" 1}\n", "line 4"},
	} {
		_, err := c.Put([]byte(c.content), c.path, entry)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestAnyTextSurvivesAnySeriesOfChanges(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		c := rapid.SampledFrom(additions).Draw(t, "file")
		text := rapid.StringOf(rapid.RuneFrom([]rune("aB_ .#'\"\\/\n\t:=[]{},é€")))
		content := []byte(c.before)
		for range 3 {
			value := object{"command": text.Draw(t, "command"), "env": rapid.MapOfN(text, text.AsAny(), 1, 3).Draw(t, "env")}
			var err error
			content, err = c.Put(content, c.path, value)
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := c.Get(content, c.path); !reflect.DeepEqual(got, any(value)) {
				t.Fatalf("got %v from\n%s", got, content)
			}
		}
		if _, err := c.Remove(content, c.path); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzPut(f *testing.F) {
	for _, c := range additions {
		f.Add(c.before)
		f.Add(c.after)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, k := range []kind{inJSON, inTOML, inYAML} {
			_, _ = k.Remove([]byte(content), k.path)
			after, err := k.Put([]byte(content), k.path, entry)
			if err != nil {
				continue
			}
			again, err := k.Put(after, k.path, entry)
			servetest.Must(t, err)
			servetest.Equal(t, string(again), string(after))
		}
	})
}
