package tool_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const foreign = `{"$schema":"x","type":"object","required":["text"],"$defs":{"Tree":{"type":"object","properties":{"leaf":{"const":"x"}}}},"properties":{
"text":{"type":"string","maxLength":99999,"pattern":"a*"},
"level":{"anyOf":[{"type":"integer","enum":[0,1]},{"type":"null"}],"default":1},
"page":{"type":["integer","null"],"minimum":1},
"deep":{"type":"boolean","default":true},
"mode":{"oneOf":[{"const":"a"},{"const":"b"}]},
"tree":{"$ref":"#/$defs/Tree","description":"A tree"},
"id":{"type":["string","number"]},
"list":{"type":"array"},
"map":{"type":"object","additionalProperties":{"type":"string"}}}}`

func TestAForeignSchemaBecomesPortable(t *testing.T) {
	got, err := json.Marshal(tool.ParseSchema([]byte(foreign)))
	servetest.Must(t, err)
	servetest.Equal(t, string(got), strings.ReplaceAll(`{"type":"object","properties":{
"text":{"type":"string","description":"text"},
"level":{"type":"integer","description":"(one of 0, 1) (default 1)"},
"page":{"type":"integer","description":"page (at least 1)"},
"deep":{"type":"boolean","description":"(default true)"},
"mode":{"type":"string","description":"mode","enum":["a","b"]},
"tree":{"type":"object","description":"A tree","properties":{"leaf":{"type":"string","description":"leaf","enum":["x"]}}},
"id":{"type":"string","description":"id (text or JSON)"},
"list":{"type":"array","description":"list","items":{"type":"string","description":"(text or JSON)"}},
"map":{"type":"string","description":"map (a JSON object)"}},"required":["text"]}`, "\n", ""))
}

func relayOf(schema string) tool.Tool {
	return tool.Relay(tool.Spec{Input: tool.ParseSchema([]byte(schema))}, nil, func(_ context.Context, arguments json.RawMessage) (tool.Result, error) {
		return tool.Result{Text: string(arguments)}, nil
	})
}

func TestARelayRepairsArgumentsAndKeepsMeaningfulZeros(t *testing.T) {
	result := runner().Call(t.Context(), relayOf(foreign),
		[]byte(`{"text":"","level":"0","page":0,"deep":false,"mode":"","id":"7","list":["[1]",2],"map":"{\"k\":\"v\"}","tree":null}`))
	servetest.Equal(t, result.Text, `{"deep":false,"id":"7","level":0,"list":[[1],2],"map":{"k":"v"},"text":""}`)
	servetest.Equal(t, runner().Call(t.Context(), relayOf(`{"additionalProperties":true}`), []byte(`{"any":1}`)).Text, `{"any":1}`)
	long := runner().Call(t.Context(), relayOf(foreign), []byte(`{"text":"`+strings.Repeat("x", 5000)+`"}`)).Text
	servetest.Equal(t, len(long) < 1010 && json.Valid([]byte(long)), true)
}

func FuzzParseSchema(f *testing.F) {
	f.Add(foreign)
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"type":"array","items":{"$ref":"#/properties/b"}},"c":{"anyOf":[{"$ref":"#/properties/c"},{"$ref":"#"}]}}}`)
	f.Fuzz(func(t *testing.T, schema string) {
		var check func(*tool.Schema)
		check = func(s *tool.Schema) {
			if !slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object"}, s.AdvertisedType()) {
				t.Fatalf("the type %q", s.AdvertisedType())
			}
			if s.Type == "array" {
				check(s.Items)
			}
			for _, p := range s.Properties {
				check(p)
			}
		}
		check(tool.ParseSchema([]byte(schema)))
	})
}
