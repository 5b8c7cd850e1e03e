package schema_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/proxy/schema"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const foreign = `{"$schema":"x","type":"object","required":["text"],
"$defs":{"Tree":{"type":"object","properties":{"leaf":{"const":"x"}}}},"properties":{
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
	got, err := json.Marshal(parse(foreign))
	servetest.Must(t, err)
	servetest.Equal(t, string(got), strings.ReplaceAll(`{"type":"object","properties":{
"text":{"type":"string","description":"(pattern a*, maxLength 99999)"},
"level":{"type":"integer","description":"(one of 0, 1, default 1, may be null)"},
"page":{"type":"integer","description":"(may be null) (at least 1)"},
"deep":{"type":"boolean","description":"(default true)"},
"mode":{"type":"string","description":"mode","enum":["a","b"]},
"tree":{"type":"object","description":"A tree","properties":{"leaf":{"type":"string","description":"leaf","enum":["x"]}}},
"id":{"type":"string","description":"Shape: {\"type\":[\"string\",\"number\"]} (text or JSON)"},
"list":{"type":"array","description":"list","items":{"type":"string","description":"(text or JSON)"}},
"map":{"type":"string","description":"Shape: {\"additionalProperties\":{\"type\":\"string\"}} (JSON text, as in \"{\\\"key\\\":1}\")"}},
"required":["text"]}`, "\n", ""))
}

func parse(text string) *tool.Schema {
	root, _ := jsontree.Parse([]byte(text))
	return schema.Parse(root)
}

func TestARecursiveTypeIsDescribedWithoutReferences(t *testing.T) {
	s := parse(`{"properties":{"top":{"$ref":"#/$defs/N"}},
		"$defs":{"N":{"properties":{"n":{"type":"integer"},"kids":{"type":"array","items":{"$ref":"#/$defs/N"}}}}}}`)
	kid := s.Property("top").Property("kids").Items
	servetest.Equal(t, kid.FreeForm, true)
	servetest.Contains(t, kid.Help, `"n":{"type":"integer"}`, `"items":{"sameAs":"N"}`, `"title":"N"`)
}

func TestRepairKeepsOrderNullsAndMeaningfulZeros(t *testing.T) {
	echo := steps.Repair(func(_ context.Context, call tool.Call) tool.Result { return tool.TextResult(string(call.Arguments)) })
	call := tool.Call{
		Tool: tool.Tool{Spec: tool.Spec{Input: parse(foreign)}},
		Arguments: []byte(
			`{"level":"0","text":"","page":0,"deep":false,"mode":"","id":"7","list":["[1]",null],"map":"{\"k\":1}","tree":null}`,
		),
	}
	const repaired = `{"level":0,"text":"","deep":false,"id":"7","list":[[1],null],"map":{"k":1}`
	result := echo(t.Context(), call)
	servetest.Equal(t, result.Text(), repaired+`,"tree":null}`)
	servetest.Equal(t, result.Notes, []string{`Taken as not given, being empty: "page", "mode".`})
	call.Tool.Effect = tool.Reads // which has nothing to clear, so a null that its schema forbids is filler
	servetest.Equal(t, echo(t.Context(), call).Text(), repaired+"}")
}

func FuzzParseSchema(f *testing.F) {
	f.Add(foreign)
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"type":"array","items":{"$ref":"#/properties/b"}},
		"c":{"anyOf":[{"$ref":"#/properties/c"},{"$ref":"#"}]}}}`)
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
		check(parse(schema))
	})
}
