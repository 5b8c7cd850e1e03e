package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/await"
)

type startArgs struct {
	Message      string   `json:"message" alias:"prompt" help:"The task"`
	Files        []string `json:"files,omitempty" max:"100" help:"Paths of files to attach"`
	Title        string   `json:"title,omitempty" help:"A name for the session"`
	SessionID    string   `json:"session_id,omitempty" help:"An earlier session whose conversation to continue"`
	Continue     bool     `json:"continue,omitempty" help:"Continue the directory's latest conversation"`
	Thinking     bool     `json:"thinking,omitempty" help:"Log the model's reasoning"`
	AllowedTools string   `json:"allowed_tools,omitempty" is:"commas" help:"Tools it may use without approval, as in Read,Edit,Bash(git *)"`
	Model        string   `json:"model,omitempty" help:"Another model than the default"`
	Directory    string   `json:"directory,omitempty" alias:"dir,cwd,working_dir" help:"A folder under the working directory"`
	Worktree     bool     `json:"worktree,omitempty" help:"Work in a new git worktree and branch, apart from other sessions"`
	Timeout      float64  `json:"timeout,omitempty" min:"0" max:"604800" help:"Seconds after which the run is ended"`
	waitArgs
}

type startResult struct {
	status
	Message string `json:"message"`
}

func (s *sessions) startTool(p Program) tool.Tool {
	t := tool.New(tool.Spec{
		Name: "start_session", OpenWorld: true,
		Description: "Give a task to " + p.Title + ", a coding agent, in the background. Returns a session_id.",
	}, s.start)
	if !p.ApprovesTools {
		t.Input.Remove("allowed_tools")
	}
	return t
}

func (s *sessions) start(ctx context.Context, args startArgs) (startResult, error) {
	if strings.TrimSpace(args.Message) == "" {
		return startResult{}, errors.New("message is empty; say what the agent should do")
	}
	run, err := s.runs.Start(ctx, runs.Request{
		Message: args.Message, Files: args.Files, Title: args.Title,
		Model: args.Model, Thinking: args.Thinking, AllowedTools: args.AllowedTools,
		Resume: strings.TrimSpace(args.SessionID), Continue: args.Continue, Dir: args.Directory, Worktree: args.Worktree,
		Timeout: cmp.Or(await.Seconds(args.Timeout), s.Timeout),
	})
	if err != nil {
		return startResult{}, err
	}
	args.await(ctx, run)
	result := startResult{s.describe(run.Record()), "The session has ended."}
	if result.Status == runs.Running {
		result.Message = "Session started. Call " + cmp.Or(s.StatusName, "get_session_status") + " with wait for the answer."
		if args.Wait == 0 {
			result.Status = "starting"
		}
	}
	return result, nil
}
