package steps_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/jsontree"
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
	servetest.Equal(t, call(t, returning(report{}, nil), "").Text(), `{"items":[],"count":0,"total":0,"truncated":false,"success":true}`)
}

func TestAFailureKeepsWhatWasDoneAndHidesSecrets(t *testing.T) {
	result := call(t, returning(report{Items: []string{"s3cret/key"}}, errors.New("GET ?k=s3cret%2Fkey failed")), "", "s3cret/key")
	servetest.Equal(t, result.IsError, true)
	servetest.Contains(t, string(result.Structured), `["[redacted secret]"]`, `"success":false,"error":"GET ?k=[redacted secret] failed"`)
}

func texts() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		piece := rapid.StringOfN(rapid.RuneFrom([]rune("a\"\n\x01é😀<")), 0, 5, -1).Draw(t, "piece")
		return strings.Repeat(piece, rapid.IntRange(0, 400).Draw(t, "times"))
	})
}

func TestAnyResultFitsTheLimitAndSaysWhenItWasCut(t *testing.T) {
	servetest.Property(t, func(r *rapid.T) {
		items := rapid.SliceOfN(texts(), 1, 30).Draw(r, "items")
		text := call(t, returning(report{Items: items, Page: tool.NewPage(0, len(items), len(items))}, nil), "").Text()
		if utf8.RuneCountInString(text) > 1000 {
			r.Fatalf("%d characters", utf8.RuneCountInString(text))
		}
		if !strings.HasSuffix(text, "}") || strings.Contains(text, "characters cut") {
			return
		}
		got := servetest.Decode[report](t, text)
		if got.Count != len(got.Items) || got.Truncated != (got.Count < len(items)) || got.Truncated && got.NextOffset != got.Count {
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
			part, page = tool.PaginateText(whole, page.NextOffset, room)
			if tool.Size(part) > room+len(`""`) {
				r.Fatalf("%q does not fit", part)
			}
			got.WriteString(part)
		}
		servetest.Equal(t, got.String(), whole)
	})
}

func TestAMapOfManyListsIsCutAsJSON(t *testing.T) {
	lists := map[int][]int{}
	for i := range 100_000 {
		lists[i] = []int{1, 2}
	}
	result := call(t, saying(string(jsontree.Encode(lists))), "")
	kept := servetest.Decode[map[int][]int](t, result.Blocks[0].Text("text"))
	servetest.Equal(t, []any{kept[0], len(kept) > 50, len(result.Text()) <= limit+1}, []any{[]int{1, 2}, true, true})
	servetest.Contains(t, result.Blocks[1].Text("text"), "was cut", "narrow the request")
}

func TestManyBlocksShareTheLimitAndPicturesStay(t *testing.T) {
	many := saying("")
	many.Handle = func(context.Context, tool.Call) (result tool.Result) {
		for range 100 {
			result.Blocks = append(result.Blocks, tool.TextBlock(strings.Repeat("x", 100)))
		}
		result.Blocks = append(result.Blocks, jsontree.From(map[string]string{"type": "image", "data": strings.Repeat("A", 4000)}))
		return result
	}
	result := call(t, many, "")
	servetest.Contains(t, result.Text(), "92 more blocks cut", "was cut")
	servetest.Equal(t, len(result.Blocks[8].Text("data")), 4000)
}
