package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/sub-agent/internal/chat"
	"github.com/mcps/mcps/sub-agent/internal/task"
)

const (
	shownSteps = 20
	// previewSize is how much of a request, and in a list of an answer, is repeated.
	previewSize = 200
)

type taskArgs struct {
	TaskID string `json:"task_id" alias:"id" help:"From sub_agent_send"`
}

type resultArgs struct {
	taskArgs
	Wait   float64 `json:"wait,omitempty" alias:"timeout" min:"0" max:"3600" help:"Most seconds to wait for it to end"`
	Offset int     `json:"offset,omitempty" min:"0" help:"Characters of the answer to skip"`
}

type taskView struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	Request   string `json:"request"`
	Response  string `json:"response"`
	Error     string `json:"error,omitempty"`
	CreatedAt string `json:"created_at"`
}

// details are what a reply about one task holds beside its answer.
type details struct {
	Usage      chat.Usage `json:"usage,omitzero"`
	Steps      []string   `json:"steps,omitempty"`
	Activity   string     `json:"activity,omitempty"`
	Total      int        `json:"total,omitempty"`
	Truncated  bool       `json:"truncated,omitempty"`
	NextOffset int        `json:"next_offset,omitempty"`
	Note       string     `json:"note,omitempty"`
}

type taskResult struct {
	Result taskView `json:"result"`
	Error  string   `json:"error,omitempty"`
	details
}

type listResult struct {
	Results []taskView `json:"results"`
	tool.Page
	Note string `json:"note,omitempty"`
}

func (a *agent) taskTools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "sub_agent_get_result", Description: "Get a task's status and answer, or wait for them.", Effect: tool.Reads,
		}, a.result),
		tool.New(tool.Spec{Name: "sub_agent_list", Description: "List the sub-agent's tasks, newest first.", Effect: tool.Reads}, a.list),
		tool.New(tool.Spec{Name: "sub_agent_cancel", Description: "Stop a task.", Idempotent: true}, a.cancel),
	}
}

func (a *agent) result(ctx context.Context, args resultArgs) (taskResult, error) {
	t, err := a.tasks.Find(ctx, args.TaskID)
	if err != nil {
		return taskResult{}, err
	}
	waiting, stop := context.WithTimeout(ctx, time.Duration(args.Wait*float64(time.Second)))
	defer stop()
	t.Wait(waiting)
	state := t.State()
	return a.report(state, args.Offset), state.Err
}

func (a *agent) cancel(ctx context.Context, args taskArgs) (taskResult, error) {
	t, err := a.tasks.Find(ctx, args.TaskID)
	if err != nil {
		return taskResult{}, err
	}
	t.Cancel()
	result := a.report(t.State(), 0)
	if result.Result.Status != task.Cancelled {
		result.Note = strings.TrimSpace("It had ended already. " + result.Note)
	}
	return result, nil
}

func (a *agent) list(ctx context.Context, args tool.PageArgs) (listResult, error) {
	var all []taskView
	for _, t := range a.tasks.List(ctx) {
		all = append(all, view(t.State()))
	}
	shown, page := tool.Paginate(all, args, a.room)
	result := listResult{Results: shown, Page: page}
	if slices.ContainsFunc(shown, func(v taskView) bool { return utf8.RuneCountInString(v.Response) > previewSize }) {
		result.Note = "Long answers are cut here; sub_agent_get_result gives one whole."
	}
	return result, nil
}

func view(s task.State) taskView {
	v := taskView{
		ID: s.ID, Status: s.Status, CreatedAt: s.Created.UTC().Format(time.RFC3339),
		Request: clip.Abbreviate(s.Message, previewSize), Response: clip.Abbreviate(s.Answer, previewSize),
	}
	if s.Err != nil {
		v.Error = s.Err.Error()
	}
	return v
}

func (a *agent) report(s task.State, offset int) taskResult {
	result := taskResult{Result: view(s)}
	result.Result.Response, result.details = a.describe(s, offset, clip.Size(result.Result.Request))
	return result
}

// describe returns the page of the answer that fits beside the details, and used characters of other things.
func (a *agent) describe(s task.State, offset, used int) (string, details) {
	lastSteps := s.Steps[max(0, len(s.Steps)-shownSteps):]
	d := details{Usage: s.Usage, Activity: s.Activity, Steps: tool.Fit(lastSteps, clip.Aside.Of(a.room))}
	var notes []string
	if s.Status == task.Incomplete {
		notes = append(notes, "The answer is incomplete: "+s.Shortfall+".")
	}
	if s.Unrun && s.Status == task.Completed {
		notes = append(notes, "The model wrote what looked like a tool call, which was not run, so check what it says that it did.")
	}
	if s.Shortened {
		notes = append(notes, "The conversation outgrew the model's context, so it saw some results or earlier turns only in part.")
	}
	if len(d.Steps) < len(s.Steps) {
		notes = append(notes, fmt.Sprintf("%d of %d steps are shown.", len(d.Steps), len(s.Steps)))
	}
	if len(s.Warnings) > 0 {
		notes = append(notes, "Some tools were missing: "+clip.Abbreviate(strings.Join(s.Warnings, "; "), 600)+".")
	}
	d.Note = note.Join(notes...)
	answer, page := tool.PaginateText(s.Answer, offset, max(100, a.room-used-tool.Size(d)))
	if page.Truncated {
		d.Total = page.Total
		d.Truncated = true
		d.NextOffset = page.NextOffset
		d.Note = strings.TrimSpace(d.Note + " sub_agent_get_result with offset gives the rest.")
	}
	return answer, d
}
