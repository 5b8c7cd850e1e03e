package store

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func survivesExport(lines []exported) bool {
	var out bytes.Buffer
	for _, line := range lines {
		_ = json.NewEncoder(&out).Encode(line)
	}
	again, err := parseImport(&out)
	return err == nil && reflect.DeepEqual(again, lines)
}

func TestAnyTextSurvivesExport(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		e := Entry{
			ID:        "1",
			Name:      rapid.String().Draw(rt, "name"),
			Content:   rapid.String().Draw(rt, "content"),
			CreatedAt: "2025-01-02T03:04:05Z",
		}
		if !survivesExport([]exported{{Entry: e}, {new("work"), e}}) {
			rt.Fatalf("%q changed", e)
		}
	})
}

func FuzzImport(f *testing.F) {
	f.Add([]byte(`{"type":"entity","name":"A","entityType":"t","observations":["x"]}` + "\r\n" + `{"name":"n","content":"c"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if lines, err := parseImport(bytes.NewReader(data)); err == nil && !survivesExport(lines) {
			t.Fatal("what was imported does not survive an export")
		}
	})
}
