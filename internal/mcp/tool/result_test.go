package tool_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type report struct {
	Items []string       `json:"items"`
	Extra map[string]int `json:"extra"`
	tool.Page
	tool.Status
}

func returning(out report, err error) tool.Tool {
	return tool.New(tool.Spec{Name: "report"}, func(context.Context, struct{}) (report, error) { return out, err })
}

func TestAResultHasNoNulls(t *testing.T) {
	servetest.Equal(t, runner().Call(t.Context(), returning(report{}, nil), nil).Text, `{"items":[],"count":0,"total":0,"truncated":false,"success":true}`)
}

func TestAFailureKeepsWhatWasDoneAndHidesSecrets(t *testing.T) {
	r := runner()
	r.Redactor = redact.New("s3cret/key")
	result := r.Call(t.Context(), returning(report{Items: []string{"s3cret/key"}}, errors.New("GET ?k=s3cret%2Fkey failed")), nil)
	servetest.Equal(t, result.IsError, true)
	servetest.Contains(t, string(result.Structured), `["[redacted]"]`, `"success":false,"error":"GET ?k=[redacted] failed"`)
}

func texts() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.StringOfN(rapid.RuneFrom([]rune("a\"\n\x01é😀<")), 0, 5, -1).Draw(t, "piece"), rapid.IntRange(0, 400).Draw(t, "times"))
	})
}

func TestAnyResultFitsTheLimitAndSaysWhenItWasCut(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		items := rapid.SliceOfN(texts(), 1, 30).Draw(r, "items")
		text := runner().Call(t.Context(), returning(report{Items: items, Page: tool.NewPage(0, len(items), len(items))}, nil), nil).Text
		if utf8.RuneCountInString(text) > 1000 {
			r.Fatalf("%d characters", utf8.RuneCountInString(text))
		}
		if !strings.HasSuffix(text, "}") || strings.Contains(text, "characters cut") {
			return
		}
		if got := servetest.Decode[report](t, text); got.Count != len(got.Items) || got.Truncated != (got.Count < len(items)) {
			r.Fatalf("of %d items: %s", len(items), text)
		}
	})
}

func TestPagesOfATextAddUp(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		whole, room := texts().Draw(r, "text"), rapid.IntRange(6, 500).Draw(r, "room")
		var got strings.Builder
		for page := (tool.TextPage{Truncated: true}); page.Truncated; {
			var part string
			if part, page = tool.PaginateText(whole, page.NextOffset, room); tool.Size(part) > room+len(`""`) {
				r.Fatalf("%q does not fit", part)
			}
			got.WriteString(part)
		}
		servetest.Equal(t, got.String(), whole)
	})
}

func TestTheAuditLogHasALinePerCallWithoutSecrets(t *testing.T) {
	path, r := filepath.Join(t.TempDir(), "audit"), runner()
	var err error
	r.Audit, err = tool.OpenAudit(path)
	servetest.Must(t, err)
	r.Call(t.Context(), echo(tool.Reads), []byte(`{"name":"a\nb","data":"{\"api_key\":\"hidden\"}"}`))
	r.Call(t.Context(), echo(tool.Reads), []byte(`{"limit":99}`))
	servetest.Must(t, r.Audit.Close())
	lines := strings.Split(strings.TrimSpace(servetest.Read(t, path)), "\n")
	servetest.Equal(t, len(lines), 2)
	servetest.Contains(t, lines[0], `"tool":"echo","arguments":{"name":"a\nb","data":{"api_key":"[redacted]"}},"outcome":"ok"`)
	servetest.Contains(t, lines[1], `"outcome":"error"`)
}
