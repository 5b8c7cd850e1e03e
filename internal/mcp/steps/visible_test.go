package steps

import (
	"context"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/tool"
)

func TestOnlyStrangersTextLosesItsInvisibleCharacters(t *testing.T) {
	type page struct {
		Text string `json:"text"`
	}
	for _, untrusted := range []bool{false, true} {
		get := tool.New(tool.Spec{Name: "get", Untrusted: untrusted}, func(context.Context, struct{}) (page, error) {
			return page{"a\U000E0068b"}, nil
		})
		result := Visible(get.Handle)(t.Context(), tool.Call{Tool: get, Arguments: []byte("{}")})
		cleaned := strings.Contains(result.Text(), `"ab"`) && strings.Contains(string(result.Structured), `"ab"`) && len(result.Notes) == 1
		if cleaned != untrusted {
			t.Errorf("untrusted %t: %+q, %q", untrusted, result.Text(), result.Notes)
		}
	}
}
