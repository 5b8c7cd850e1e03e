package steps_test

import (
	"log/slog"
	"testing"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const limit = 1000

func newEnv(secrets ...string) serve.Env {
	return serve.Env{Limit: limit, Log: slog.New(slog.DiscardHandler), Secrets: redact.New(secrets...)}
}

// call takes a call through the common steps.
func call(t *testing.T, called tool.Tool, arguments string, secrets ...string) tool.Result {
	return newEnv(secrets...).Handler()(t.Context(), tool.Call{Tool: called, Arguments: []byte(arguments)})
}
