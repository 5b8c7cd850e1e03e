package schema

import (
	"testing"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestCheck(t *testing.T) {
	for schema, fault := range map[string]string{
		`{"properties":{"type":{"type":["string","null"],"x-own":1},"required":true}}`:  "",
		`{"items":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"default":{"type":"int"}}}}`:     "",
		`{"$schema":"http://json-schema.org/draft-04/schema#","exclusiveMinimum":true}`: "",
		`{"exclusiveMinimum":true}`:                        "#/exclusiveMinimum",
		`{"properties":{"a":{"required":true}}}`:           "#/properties/a/required",
		`{"properties":{"a":"string"}}`:                    "#/properties/a is no schema",
		`{"properties":[]}`:                                "#/properties",
		`{"required":["a","a"]}`:                           "#/required",
		`{"anyOf":[{"items":{"type":"str"}}]}`:             "#/anyOf/items/type",
		`{"additionalProperties":{"$ref":"#/$defs/gone"}}`: "$ref",
	} {
		err := Check(jsontree.ParseContainer(schema))
		servetest.Equal(t, err != nil, fault != "")
		if err != nil {
			servetest.Contains(t, err.Error(), fault)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(`{"$ref":"#/properties/a/0","properties":{"a":[{"not":{"type":[]}}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		// What the gateway offers in a schema's place must itself be valid.
		if root := jsontree.ParseContainer(text); root != nil {
			_ = Check(root)
			servetest.Must(t, Check(jsontree.From(Parse(root))))
		}
	})
}
