package activity_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestABusyKeyPushesOutNoOthersCalls(t *testing.T) {
	r := activity.New(activity.Options{
		KeepsCalls: func() bool { return true },
		ServerOf:   func(name string) (string, bool) { return "files", name == "read" },
	})
	record := func(key, name string, result tool.Result) {
		r.Note(tool.WithCaller(t.Context(), key), tool.Call{Tool: tool.Tool{Spec: tool.Spec{Name: name}}}, result, time.Millisecond)
	}
	record("quiet", "made_up", tool.ErrorResult(errors.New("no")))
	for range 500 {
		record("busy", "read", tool.JSONResult([]byte(`{"success":false}`)))
	}
	calls, _ := r.SeenBy(func(key string) bool { return key == "quiet" })
	servetest.Equal(t, []any{len(calls), calls[0].Outcome}, []any{1, "error"})

	page := httptest.NewRecorder()
	r.Metrics(map[string]bool{"files": true}, true).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	servetest.Contains(t, page.Body.String(), `key="busy",outcome="failed",server="files",tool="read"} 500`)
	servetest.Lacks(t, page.Body.String(), "made_up")
}
