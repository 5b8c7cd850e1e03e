package serve

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// This file holds what these servers tell a proxy of their own family, where the protocol has no field for it.

// The keys of _meta.
const (
	// CallerKey, on a call, names the person for whom a proxy makes it.
	CallerKey = Family + "/caller"
	// QueryKey, on a call, holds one of the queries below. The tool is then not run.
	QueryKey = Family + "/query"
	// SecretsKey, on a tool, lists the arguments that must not be logged.
	SecretsKey = Family + "/secrets"
	// OverlapsKey, on a tool, lists the names of each tool whose effect it can have.
	OverlapsKey = Family + "/overlaps"
)

// LackKey is the experimental capability that has the reason why calls will be refused, such as a missing setting.
const LackKey = Family + "/lack"

// SharedList is the variable by which a proxy says that it shows this instance's tools to other callers, so they must hold no preview.
const SharedList = "MCP_SHARED_LIST"

// The queries. Each is answered with {"yes": true} or {"yes": false}.
const (
	// HasEffectOf is followed by the name of a tool, and asks whether the call would have its effect.
	HasEffectOf = "has the effect of "
	// HasJobs asks whether any job is running.
	HasJobs = "has jobs"
	// EndJobs has the caller's jobs stopped and forgotten.
	EndJobs = "end jobs"
)

// Jobs is the work of a server that outlives calls.
type Jobs interface {
	AnyRunning() bool
	// End stops and forgets the jobs of a caller.
	End(caller string)
}

func familyMeta(t tool.Tool) mcp.Meta {
	meta := mcp.Meta{}
	if secrets := t.Input.Secrets(); len(secrets) > 0 {
		meta[SecretsKey] = secrets
	}
	var overlaps [][]string
	for _, overlap := range t.Overlaps {
		overlaps = append(overlaps, overlap.Names)
	}
	if len(overlaps) > 0 {
		meta[OverlapsKey] = overlaps
	}
	return meta
}

func (h *Host) answerQuery(ctx context.Context, query string, call tool.Call) tool.Result {
	var yes bool
	switch other, isAboutEffect := strings.CutPrefix(query, HasEffectOf); {
	case isAboutEffect:
		yes = steps.GuardedEffect(ctx, call, func(name string) bool { return name == other }) != ""
	case h.app.Jobs == nil:
	case query == HasJobs:
		yes = h.app.Jobs.AnyRunning()
	case query == EndJobs:
		h.app.Jobs.End(call.Caller)
		yes = true
	}
	return tool.JSONResult(jsontree.Encode(map[string]bool{"yes": yes}))
}
