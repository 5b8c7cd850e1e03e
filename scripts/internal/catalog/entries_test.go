package catalog

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestTextInJSONIsReadExactly(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"null", "~", "1.10", "no", "<<", "*a"})).Draw(t, "text")
		entry := map[string]any{"name": "a", "description": "d", "content": "x" + text, "env": map[string]string{"V": text}}
		data, _ := json.MarshalIndent([]any{entry}, "", "\t")
		var l List
		if err := l.AddText("SCRIPTS", string(data)); err != nil || l.Scripts[0].Content != "x"+text || l.Scripts[0].Env[0] != "V="+text {
			t.Fatalf("got %+v, %v", l.Scripts, err)
		}
	})
}

func FuzzAnAcceptedEntryCanBeOffered(f *testing.F) {
	f.Add(`[{name: a, description: d, content: "#!/usr/bin/env -S", parameters: {n: {type: {enum: [x]}, default: x}, m: {default: [1]}}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var l List
		if l.AddText("SCRIPTS", text) != nil {
			return
		}
		for _, script := range l.Scripts {
			_, object, err := script.Parameters.Bind(nil)
			if _, schemaErr := json.Marshal(script.Parameters.Schema()); err != nil || schemaErr != nil || !json.Valid(object) {
				t.Fatal(err, schemaErr, object)
			}
			_, _ = shebang(script.Content) // it must not panic
		}
	})
}
