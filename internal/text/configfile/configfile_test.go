package configfile_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/configfile"
)

func TestEveryFormGivesTheSameValuesAndLines(t *testing.T) {
	const commented = "{ // mine\r\n\t\"a\": \"x\\/\\ud83d\\ude00\", /* why */\r\n\t\"b\": [1, null, \"true\",],\r\n} // end"
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(commented)
	servetest.Must(t, err)
	for _, content := range []string{
		commented, "\ufeff" + commented, utf16,
		"# mine\na: x/😀\nb: [1, ~, 'true']\n---\n",
		"{\n a: x/😀,\n b: [1, null, 'true']}",
	} {
		top, err := configfile.Read(filepath.Join(servetest.Folder(t, servetest.Files{"f": content}), "f"))
		servetest.Must(t, err)
		var got any
		servetest.Must(t, top.Decode(&got))
		servetest.Equal[any](t, got, map[string]any{"a": "x/😀", "b": []any{1, nil, "true"}})
		null := top.Content[3].Content[1]
		servetest.Equal(t, []any{top.Content[1].Line, null.Line, null.Tag}, []any{2, 3, "!!null"})
	}
}

func TestAnErrorNamesTheLineAndTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"a:\n\tb: 1":                                "f, line 2: it is indented with a tab",
		"a:\n  b: 1\n  c: 2\n\td: 3":                "f, line 4: it is indented with a tab",
		"\ta: 1":                                    "f, line 1: it is indented with a tab",
		"```yaml\na:\n\tb: 1":                       "f, line 1: found character that cannot start any token, such as a tab or a backtick",
		"a: 1\nb: [1, 2\nc: 3":                      "f, line 2: did not find expected ',' or ']'",
		"a: 1\nb: c: d":                             "f, line 2: mapping values are not allowed",
		"a:\n  b:\u00a01":                           "f, line 2: a no-break space",
		"a: 1\nb:\u00a02\nc: 3":                     "f, line 2: a no-break space",
		"a:\u00a01\nb: 2":                           "f, line 1: a no-break space",
		"a: *b":                                     "f, as YAML: unknown anchor",
		"a: 1\n---\nb: 2":                           "f, line 2: a second YAML document",
		"{\n\"a\": 1\n\"b\": 2}":                    "f, line 3, column 1: not valid JSON",
		"{ // note\n a: 1}":                         "f, line 2, column 2: not valid JSON",
		"{\n\"a\": \"caf\xe9\"}":                    "f, line 2: the text is not UTF-8",
		strings.Repeat("[", configfile.MaxSize):     "f, from line 1 on: it has more than 100000",
		strings.Repeat("a", configfile.MaxSize+1):   "f is larger than 8 MiB",
		strings.Repeat("[", configfile.MaxBrackets): "f, line 2, column 1: not valid JSON",
	} {
		_, err := configfile.Parse("f", []byte(content))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
	_, err := configfile.Read("no-such-file")
	servetest.Contains(t, err.Error(), "no-such-file cannot be read")
}

func TestAnEmptyFileCanBeRecognised(t *testing.T) {
	for _, content := range []string{"", "\ufeff \n", "# nothing", "---\n", "// nothing", "/* nothing */"} {
		if _, err := configfile.Parse("f", []byte(content)); !errors.Is(err, configfile.ErrEmpty) || err.Error() != "f is empty" {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAnyTextSurvivesJSONAndYAML(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"null", "~", "1.10", "no", "<<", "*a", "a // b", "😀"}))
	servetest.Property(t, func(t *rapid.T) {
		want := rapid.SliceOfN(texts, 1, 5).Draw(t, "texts")
		content, err := json.MarshalIndent(want, "", "\t")
		if rapid.Bool().Draw(t, "as YAML") {
			list := &yaml.Node{Kind: yaml.SequenceNode}
			for _, text := range want {
				list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text})
			}
			content, err = yaml.Marshal(list)
		}
		if err != nil {
			t.Fatal(err)
		}
		top, err := configfile.Parse("f", content)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		if err := top.Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("{\"a\": [1, \"\\ud83d\\ude00\",], // b\n}")
	f.Add("a: &x\n  - b\n\t- *x\n---\n")
	f.Fuzz(func(t *testing.T, content string) {
		top, err := configfile.Parse("f", []byte(content))
		switch {
		case err != nil && !strings.HasPrefix(err.Error(), "f"):
			t.Fatalf("the error does not name the file: %v", err)
		case err == nil && top.Line < 1:
			t.Fatalf("no line for %+v", top)
		}
	})
}
