package tool_test

import (
	"context"
	"encoding/json"
	"log/slog"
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

func runner() *tool.Runner { return &tool.Runner{Limit: 1000, Log: slog.New(slog.DiscardHandler)} }

func TestArgumentsAreTakenAsModelsSendThem(t *testing.T) {
	const untouched = `{"limit":5}`
	for sent, want := range map[string]string{
		``: untouched, `null`: untouched, `""`: untouched, `{"toolCallId":"1","sessionId":"2"}`: untouched,
		`{"name":null,"count":"","limit":0,"seek":null,"force":false,"colour":"","tags":[],"data":"{}"}`: untouched,
		`{"name":7,"count":"5","limit":2.0,"force":"True","colour":"RED"}`:                               `{"name":"7","count":5,"limit":2,"force":true,"colour":"red"}`,
		`"{\"title\":\"[1]\",\"seek\":0}"`:                                                               `{"name":"[1]","limit":5,"seek":0}`,
		`{"tags":"a, b","data":"{\"id\":1234567890123456789}"}`:                                          `{"limit":5,"tags":["a, b"],"data":{"id":1234567890123456789}}`,
		`{"count":1234567890123456789,"tags":"[\"<a>\",2]"}`:                                             `{"count":1234567890123456789,"limit":5,"tags":["<a>","2"]}`,
	} {
		servetest.Equal(t, runner().Call(t.Context(), echo(tool.Changes), []byte(sent)), tool.Result{Text: want, Structured: []byte(want)})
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
		servetest.Equal(t, runner().Call(t.Context(), split, []byte(`{"ids":`+sent+`}`)).Text, "a|2")
	}
}

func TestWhatCannotBeRepairedIsNamed(t *testing.T) {
	for sent, want := range map[string]string{
		`{"count":1.5}`: `"count" must be a whole number`, `{"limit":10}`: "at most 9", `{"force":"maybe"}`: "true or false",
		`{"colour":"blue"}`: "one of red, green", `{"tags":[{}]}`: `"tags[0]" must be a string`, `[1]`: "must be a JSON object",
		`{"name":"a","title":"b"}`: "the same argument", `{"color":"red"}`: `did you mean "colour"`, `{"recursive":true}`: "nothing was done",
	} {
		result := runner().Call(t.Context(), echo(tool.Changes), []byte(sent))
		servetest.Equal(t, result.IsError, true)
		servetest.Contains(t, result.Text, "Error: ", want)
	}
	servetest.Equal(t, runner().Call(t.Context(), echo(tool.Reads), []byte(`{"recursive":true}`)).IsError, false)
}

func TestSchemasHaveOneTypePerNode(t *testing.T) {
	schema, err := json.Marshal(echo(tool.Reads).Input)
	servetest.Must(t, err)
	servetest.Contains(t, string(schema), `"seek":{"type":"number",`, `"tags":{"type":"array",`,
		`"data":{"type":"string","description":"Anything (a JSON object)"}`, `"A limit (default 5, at most 9)"`)
	bare := tool.New(tool.Spec{}, func(context.Context, struct{}) (tool.Content, error) { return tool.Content{}, nil })
	schema, err = json.Marshal(bare.Input)
	servetest.Must(t, err)
	servetest.Equal(t, string(schema), `{"type":"object","properties":{}}`)
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"name":7,"count":"1e3","tags":"[1]","data":{"a":[null]}}`)
	f.Fuzz(func(t *testing.T, sent string) {
		result := runner().Call(t.Context(), echo(tool.Changes), []byte(sent))
		if strings.HasPrefix(result.Text, "Error: internal error") || strings.HasPrefix(result.Text, "Error: json:") || utf8.RuneCountInString(result.Text) > 1000 {
			t.Errorf("%s gave %s", sent, result.Text)
		}
	})
}
