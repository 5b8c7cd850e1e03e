package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/sub-agent/internal/chat"
	"github.com/mcps/mcps/sub-agent/internal/task"
)

type sendArgs struct {
	Message    string `json:"message" alias:"prompt" help:"The whole task: the model sees nothing else"`
	Background *bool  `json:"background,omitempty" help:"Return a task_id at once"`
	Model      string `json:"model,omitempty" help:"Another model than the default"`
	System     string `json:"system,omitempty" alias:"system_prompt" help:"A system prompt"`
	MaxTokens  int    `json:"max_tokens,omitempty" min:"0" help:"Token limit of the reply"`
	TaskID     string `json:"task_id,omitempty" alias:"continue_task_id" help:"An earlier task, to continue its conversation"`
}

type sendResult struct {
	TaskID string `json:"task_id"`
	Status string `json:"status"`
	Result string `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
	details
}

func (a *agent) sendTool() tool.Tool {
	spec := tool.Spec{
		Name: "sub_agent_send", Description: "Give another language model a task or a question, and get its answer.",
		Effect: tool.Adds, OpenWorld: true,
	}
	var servers []string
	for _, s := range a.pool.Servers() {
		if !s.Disabled {
			servers = append(servers, s.Name)
		}
	}
	if len(servers) > 0 {
		spec.Effect = tool.Changes
		spec.Description += " It can use: " + clip.Abbreviate(strings.Join(servers, ", "), 200) + "."
	}
	t := tool.New(spec, a.send)
	if a.Background {
		t.Input.Property("background").Default = "true"
	}
	return t
}

func (a *agent) send(ctx context.Context, args sendArgs) (sendResult, error) {
	request, err := a.request(ctx, args)
	if err != nil {
		return sendResult{Status: task.Failed}, err
	}
	t, err := a.tasks.Start(ctx, args.Message, request)
	if err != nil {
		return sendResult{Status: task.Failed}, err
	}
	if args.Background != nil && *args.Background {
		next := details{Note: "sub_agent_get_result can wait for the answer."}
		return sendResult{TaskID: t.ID(), Status: task.Queued, details: next}, nil
	}
	t.Wait(ctx)
	t.Cancel() // if the caller has given up
	state := t.State()
	result := sendResult{TaskID: state.ID, Status: state.Status}
	result.Result, result.details = a.describe(state, 0, 0)
	if state.Status == task.Cancelled {
		return result, cmp.Or(ctx.Err(), errors.New("the task was cancelled"))
	}
	return result, state.Err
}

func (a *agent) request(ctx context.Context, args sendArgs) (chat.Request, error) {
	var earlier chat.Request
	if args.TaskID != "" {
		t, err := a.tasks.Find(ctx, args.TaskID)
		if err != nil {
			return earlier, err
		}
		state := t.State()
		earlier = state.Request
		if state.Ended.IsZero() {
			return earlier, fmt.Errorf("task %s is still %s; wait for it with sub_agent_get_result", state.ID, state.Status)
		}
	}
	messages := slices.Clone(earlier.Messages)
	system := strings.TrimSpace(a.System + "\n\n" + args.System)
	// A conversation that is continued keeps its system prompt, unless the call gives another.
	if args.System != "" || system != "" && args.TaskID == "" {
		messages = slices.DeleteFunc(messages, func(m chat.Message) bool { return m.Role == "system" })
		messages = slices.Insert(messages, 0, chat.Message{Role: "system", Content: system})
	}
	// A task that failed leaves its message unanswered, and some models refuse two of the user's in a row.
	if last := len(messages) - 1; last >= 0 && messages[last].Role == "user" {
		args.Message = messages[last].Content + "\n\n" + args.Message
		messages = messages[:last]
	}
	return chat.Request{
		Model: cmp.Or(args.Model, earlier.Model, a.Chat.Model), MaxTokens: cmp.Or(args.MaxTokens, a.MaxTokens),
		Messages: append(messages, chat.Message{Role: "user", Content: args.Message}),
	}, a.client.Unusable()
}
