package steps_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type everything struct {
	Name   string         `json:"name,omitempty" alias:"title" help:"A name"`
	Count  int64          `json:"count,omitempty" min:"0" help:"A count"`
	Limit  int            `json:"limit,omitempty" default:"5" max:"9" help:"A limit"`
	Seek   *float64       `json:"seek,omitempty" help:"A position"`
	Force  bool           `json:"force,omitempty" help:"A switch"`
	Colour string         `json:"colour,omitempty" enum:"red,green" help:"A colour"`
	Tags   []string       `json:"tags,omitempty" help:"Tags"`
	Data   map[string]any `json:"data,omitempty" help:"Anything"`
}

func echo(effect tool.Effect) tool.Tool {
	return tool.New(tool.Spec{Name: "echo", Effect: effect}, func(_ context.Context, in everything) (everything, error) { return in, nil })
}

func TestArgumentsAreTakenAsModelsSendThem(t *testing.T) {
	const untouched = `{"limit":5}`
	for _, pair := range [][2]string{
		{``, untouched}, {`null`, untouched}, {`""`, untouched}, {`{"toolCallId":"1","sessionId":"2"}`, untouched},
		{`{"name":null,"count":"","limit":0,"seek":null,"force":false,"colour":"","tags":[],"data":"{}"}`, untouched},
		{`{"name":7,"count":"5","limit":2.0,"force":"True","colour":"RED"}`, `{"name":"7","count":5,"limit":2,"force":true,"colour":"red"}`},
		{`"{\"title\":\"[1]\",\"seek\":0}"`, `{"name":"[1]","limit":5,"seek":0}`},
		{`{"tags":"a, b","data":"{\"id\":1234567890123456789}"}`, `{"limit":5,"tags":["a, b"],"data":{"id":1234567890123456789}}`},
		{`{"count":1234567890123456789,"tags":"[\"<a>\",2]"}`, `{"count":1234567890123456789,"limit":5,"tags":["<a>","2"]}`},
	} {
		sent, want := pair[0], pair[1]
		servetest.Equal(t, call(t, echo(tool.Changes), sent).Text(), want)
	}
}

func TestAListServesForACommaSeparatedString(t *testing.T) {
	type args struct {
		IDs string `json:"ids" is:"commas" help:"Ids"`
	}
	split := tool.New(tool.Spec{}, func(_ context.Context, in args) (tool.Content, error) {
		return tool.Content{Text: strings.Join(tool.SplitCommas(in.IDs), "|")}, nil
	})
	for _, sent := range []string{`" a,, 2"`, `["a",2]`, `"[\"a\",2]"`} {
		servetest.Equal(t, call(t, split, `{"ids":`+sent+`}`).Text(), "a|2")
	}
}

func TestWhatCannotBeRepairedIsNamed(t *testing.T) {
	for sent, want := range map[string]string{
		`{"count":1.5}`: `"count" must be a whole number`, `{"limit":10}`: "at most 9", `{"force":"maybe"}`: "true or false",
		`{"colour":"blue"}`: "one of red, green", `{"tags":[{}]}`: `"tags[0]" must be a string`, `[1]`: "must be a JSON object",
		`{"name":"a","title":"b"}`: "the same argument", `{"color":"red"}`: `did you mean "colour"`, `{"recursive":true}`: "nothing was done",
	} {
		result := call(t, echo(tool.Changes), sent)
		servetest.Equal(t, result.IsError, true)
		servetest.Contains(t, result.Text(), "Error: ", want)
	}
}

func TestAToolThatOnlyReadsNamesWhatItIgnored(t *testing.T) {
	result := call(t, echo(tool.Reads), `{"recursive":true,"-i":1,"nothing":null}`)
	servetest.Equal(t, result.IsJSON() && !result.IsError, true)
	servetest.Contains(t, result.Text(), `"note":"Ignored \"recursive\", \"-i\"; the arguments are: name, count,`)
	servetest.Equal(t, call(t, saying("Plain."), `{}`).Text(), "Plain.")
	reading := saying("Plain.")
	reading.Effect = tool.Reads
	servetest.Equal(t, call(t, reading, `{"x":1}`).Text(), "Plain.\n[Note: Ignored \"x\"; the arguments are: none.]")
}

func TestAHintIsNeverAnArgumentThatWasGiven(t *testing.T) {
	servetest.Contains(t, call(t, echo(tool.Reads), `{"names":"b"}`).Text(), `did you mean "name"`)
	for _, effect := range []tool.Effect{tool.Reads, tool.Changes} {
		servetest.Lacks(t, call(t, echo(effect), `{"title":"a","names":"b"}`).Text(), "did you mean")
	}
}

func TestSchemasHaveOneTypePerNode(t *testing.T) {
	schema, err := json.Marshal(echo(tool.Reads).Input)
	servetest.Must(t, err)
	servetest.Contains(t, string(schema), `"seek":{"type":"number",`, `"tags":{"type":"array",`,
		`"data":{"type":"string","description":"Anything (JSON text, as in \"{\\\"key\\\":1}\")"}`, `"A limit (default 5, at most 9)"`)
	bare := tool.New(tool.Spec{}, func(context.Context, struct{}) (tool.Content, error) { return tool.Content{}, nil })
	schema, err = json.Marshal(bare.Input)
	servetest.Must(t, err)
	servetest.Equal(t, string(schema), `{"type":"object","properties":{}}`)
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"name":7,"count":"1e3","tags":"[1]","data":{"a":[null]}}`)
	f.Fuzz(func(t *testing.T, sent string) {
		text := call(t, echo(tool.Changes), sent).Text()
		if strings.HasPrefix(text, "Error: internal error") || strings.HasPrefix(text, "Error: json:") || utf8.RuneCountInString(text) > limit {
			t.Errorf("%s gave %s", sent, text)
		}
	})
}
