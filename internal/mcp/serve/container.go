package serve

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/container"
)

func (s Server[Config]) enterContainer() error {
	return container.Enter(slices.ContainsFunc(s.Settings(), func(s settings.Setting) bool { return s.Store }))
}

// explainContainer is the step that says what a failure has to do with running in a container.
func (env Env) explainContainer(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call tool.Call) tool.Result {
		result := next(ctx, call)
		if env.Container == nil || !result.IsError {
			return result
		}
		// A server behind a proxy has said it already.
		if advice := env.Container.Advice(result.Text()); advice != "" && !strings.Contains(result.Text(), advice) {
			result.Notes.Add(advice)
		}
		return result
	}
}

// checkAuditIsKept lets the log be a stream, such as /dev/stderr, which the engine keeps.
func (env Env) checkAuditIsKept() error {
	log := string(env.Common.AuditLog)
	if log == "" || strings.HasPrefix(log, "/dev/") || strings.HasPrefix(log, "/proc/") {
		return nil
	}
	log = absolute([]settings.Path{env.Common.AuditLog})[0]
	return env.Container.CheckStore(log, filepath.Dir(log))
}
