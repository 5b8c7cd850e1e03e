package agent

import (
	"context"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type stopArgs struct {
	sessionArgs
	Force bool `json:"force,omitempty" help:"Kill at once, with no time to tidy up"`
}

type stopResult struct {
	SessionID string `json:"session_id"`
	Status    string `json:"status"`
	Message   string `json:"message"`
}

func (s *sessions) stopTool() tool.Tool {
	return tool.New(tool.Spec{Name: "stop_session", Description: "Stop a session and all that it started.", Idempotent: true}, s.stop)
}

func (s *sessions) stop(ctx context.Context, args stopArgs) (stopResult, error) {
	run, err := s.find(ctx, args.sessionArgs)
	if err != nil {
		return stopResult{}, err
	}
	wasRunning := run.Record().Status == runs.Running
	run.Stop(args.Force)
	record := run.Record()
	if wasRunning && record.Status == runs.Stopped {
		return stopResult{record.ID, record.Status, "Session stopped."}, nil
	}
	return stopResult{record.ID, record.Status, "The session had already ended."}, nil
}
