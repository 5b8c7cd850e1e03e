package agent

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
	"github.com/mcps/mcps/internal/text/clip"
)

type waitArgs struct {
	Wait float64 `json:"wait,omitempty" alias:"timeout" min:"0" max:"3600" help:"Most seconds to wait for the session to end"`
}

func (w waitArgs) await(ctx context.Context, run *runs.Run) {
	if w.Wait == 0 {
		return
	}
	timeout := await.Seconds(w.Wait)
	defer tool.Heartbeat(ctx, timeout, "waiting for the session")()
	select {
	case <-run.Done():
	case <-ctx.Done():
	case <-time.After(timeout):
	}
}

type statusArgs struct {
	sessionArgs
	waitArgs
}

type status struct {
	SessionID string `json:"session_id"`
	Status    string `json:"status"`
	runs.Report
	PID       string `json:"pid"`
	ExitCode  string `json:"exit_code,omitempty"`
	CreatedAt string `json:"created_at"`
	StartedAt string `json:"started_at"`
	StoppedAt string `json:"stopped_at,omitempty"`
	Duration  string `json:"duration"`
	runs.Place
	Truncated bool   `json:"truncated,omitempty"`
	Note      string `json:"note,omitempty"`
}

func (s *sessions) statusTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "get_session_status", Effect: tool.Reads,
		Description: "Get a session's status, current activity, final answer and cost. Can wait for it to end.",
	}, func(ctx context.Context, args statusArgs) (status, error) {
		run, err := s.find(ctx, args.sessionArgs)
		if err != nil {
			return status{}, err
		}
		args.await(ctx, run)
		return s.describe(run.Record()), nil
	})
}

func (s *sessions) describe(r runs.Record) status {
	duration := cmp.Or(r.Ended, time.Now()).Sub(r.Started)
	result := status{
		SessionID: r.ID, Status: r.Status, Report: r.Report, PID: strconv.Itoa(r.PID), Place: r.Place,
		CreatedAt: stamp(r.Started), StartedAt: stamp(r.Started), Duration: duration.Round(time.Millisecond).String(),
	}
	result.Answer = "" // it is added last, into the room that is left
	result.Activity = s.redactor.Text(r.Activity)
	result.Error = s.redactor.Text(r.Error)
	if r.Status == runs.Running {
		return result
	}
	result.ExitCode = strconv.Itoa(r.ExitCode)
	result.StoppedAt = stamp(r.Ended)
	if len(r.Denied) > 0 {
		result.Note = "Some tools were denied, so the task may be incomplete. "
	}
	if r.Status == runs.Completed && strings.TrimSpace(r.Answer) == "" {
		result.Note += "The answer was empty. "
	}
	answer := s.redactor.Text(r.Answer)
	result.Answer = clip.Head(answer, max(0, s.limit.Room()-tool.Size(result)))
	result.Truncated = result.Answer != answer
	if result.Truncated {
		result.Note += "The whole answer ends the readable log of " + cmp.Or(s.LogsName, "get_session_logs") + "."
	}
	result.Note = strings.TrimSpace(result.Note)
	return result
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
