package jsontree_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestOrderAndDigitsAreKept(t *testing.T) {
	node, err := jsontree.Parse([]byte(` {"z": 12345678901234567890.10, "a": [null, true, "\u00e9\"<"], "": {}} `))
	servetest.Must(t, err)
	servetest.Equal(t, string(node.JSON()), `{"z":12345678901234567890.10,"a":[null,true,"é\"<"],"":{}}`)
}

func TestAnyStringsSurvive(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		value := rapid.MapOf(rapid.String(), rapid.SliceOf(rapid.String())).Draw(r, "value")
		servetest.Equal(t, jsontree.From(value).JSON(), jsontree.Encode(value))
	})
}

func decode(t *testing.T, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	servetest.Must(t, decoder.Decode(&value))
	return value
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a":[1e3,-0.5,"\\",null],"a":false}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		node, err := jsontree.Parse(data)
		servetest.Equal(t, err == nil, json.Valid(data))
		if err == nil {
			servetest.Equal(t, decode(t, node.JSON()), decode(t, data))
		}
	})
}
