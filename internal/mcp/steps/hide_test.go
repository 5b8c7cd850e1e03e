package steps_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// saying is a tool with no output schema whose result is the given text.
func saying(text string) tool.Tool {
	return tool.New(tool.Spec{}, func(context.Context, struct{}) (tool.Content, error) { return tool.Content{Text: text}, nil })
}

func TestHidingLeavesJSONValidAndSaysSo(t *testing.T) {
	result := call(t, echo(tool.Reads), `{"name":"pin 123456, pa\"ss\\wörd","count":123456}`, "123456", `pa"ss\wörd`)
	servetest.Contains(t, result.Text(), `"name":"pin [redacted secret], [redacted secret]","count":123456`, `"note":"A secret`)
	servetest.Equal(t, result.IsJSON() && json.Valid(result.Structured), true)

	result = call(t, saying(`{"a": "w\u00f6rdy-word", "pin": 123456, "size": 91234567}`), "", "wördy-word", "123456")
	servetest.Equal(t, result.Blocks[0].Text("text"), `{"a":"[redacted secret]","pin":"[redacted secret]","size":91234567}`)
	servetest.Contains(t, result.Blocks[1].Text("text"), "[Note: A secret")

	const untouched = `{ "a": "\u00f6" }`
	servetest.Equal(t, call(t, saying(untouched), "", "123456").Text(), untouched)
}

func TestACutLeavesNoHalfOfASecret(t *testing.T) {
	const secret = "ZZZZZZZZZZZZZZZZZZZZ"
	for padding := range len(secret) {
		text := strings.Repeat("a", padding) + strings.Repeat(secret+" ", 200)
		servetest.Lacks(t, call(t, saying(text), "", secret).Text(), "Z")
	}
}

func TestTheMarkIsNeverWrittenBack(t *testing.T) {
	sent := `{"tags":["TOKEN=` + redact.Mark + `"]}`
	servetest.Contains(t, call(t, echo(tool.Changes), sent, "hunter22").Text(), "Error: ", "nothing was done")
	servetest.Equal(t, call(t, echo(tool.Reads), sent, "hunter22").IsError, false)
	servetest.Equal(t, call(t, echo(tool.Changes), sent).IsError, false)
}

func TestTheAuditLogHasALinePerCallWithoutSecretsAndCanBeRotated(t *testing.T) {
	path, env := filepath.Join(t.TempDir(), "audit"), newEnv("hunter22")
	env.Common.AuditLog = settings.Path(path)
	handle := env.Handler()
	handle(t.Context(), tool.Call{Tool: echo(tool.Reads), Arguments: []byte(`{"name":"a\nhunter22","data":"{\"api_key\":\"hidden\"}"}`)})
	servetest.Must(t, os.Rename(path, path+".1"))
	handle(t.Context(), tool.Call{Tool: echo(tool.Reads), Arguments: []byte(`{"limit":99}`), Caller: "me"})
	servetest.Contains(t, servetest.Read(t, path+".1"),
		`"tool":"echo","arguments":{"name":"a\n[redacted secret]","data":{"api_key":"[redacted secret]"}},"outcome":"ok"`)
	servetest.Contains(t, servetest.Read(t, path), `"key":"me"`, `"outcome":"error"`)
	servetest.Equal(t, strings.Count(servetest.Read(t, path), "\n"), 1)
}
