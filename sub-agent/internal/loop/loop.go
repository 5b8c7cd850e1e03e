// Package loop has a model work on a request, calling tools, until it answers.
package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

const (
	// maxBadRounds is how many rounds in a row may consist of failed calls.
	maxBadRounds = 4
	maxCalls     = 32 // in one round
	// MaxConversation is the most bytes in one.
	MaxConversation = 4 << 20
)

// A Loop is shared by all tasks.
type Loop struct {
	Client    *chat.Client
	Toolbox   *Toolbox // nil for none
	MaxRounds int
}

// Work is how far a request has got.
type Work struct {
	// Request holds the conversation, which can always be continued: no call in it lacks its result.
	Request chat.Request
	Answer  string
	// Shortfall says why the answer may not be whole.
	Shortfall string
	Usage     chat.Usage
	Steps     []string
	Activity  string
	Warnings  []string
}

// Run returns the work as far as it got, also on an error. report is given it after each step.
func (l *Loop) Run(ctx context.Context, request chat.Request, report func(Work)) (Work, error) {
	w := Work{Request: request}
	doing := func(activity string) {
		w.Activity = activity
		report(w)
	}
	for round, bad := 0, 0; ; round++ {
		if l.Toolbox != nil {
			w.Request.Tools, w.Warnings = l.Toolbox.offer(ctx)
		}
		if size(w.Request.Messages) > MaxConversation {
			return w, fmt.Errorf("the conversation has passed %d MiB; start a new task", MaxConversation>>20)
		}
		w.Request.Last = round == l.MaxRounds
		doing("waiting for the model")
		reply, err := l.Client.Complete(ctx, w.Request, func(why string) { doing("will try again: " + why) })
		if err != nil {
			return w, err
		}
		w.Usage = chat.Usage{
			Prompt:     w.Usage.Prompt + reply.Usage.Prompt,
			Completion: w.Usage.Completion + reply.Usage.Completion,
			Total:      w.Usage.Total + reply.Usage.Total,
		}
		// The arguments of a call that was cut off cannot be trusted.
		if len(reply.ToolCalls) == 0 || len(w.Request.Tools) == 0 || w.Request.Last || reply.Finish == "length" {
			err := w.conclude(reply, l.MaxRounds)
			return w, err
		}
		failure := l.callAll(ctx, &w, reply.Message, doing)
		bad++
		if failure == "" {
			bad = 0
		}
		if err := ctx.Err(); err != nil {
			return w, err
		}
		if bad == maxBadRounds {
			return w, fmt.Errorf("the model's tool calls failed %d rounds in a row, the last with: %s", bad, tool.Abbreviate(failure, 300))
		}
	}
}

// callAll answers each call in turn. It returns the last failure if there was nothing but failures.
func (l *Loop) callAll(ctx context.Context, w *Work, asked chat.Message, doing func(string)) (failure string) {
	var results []chat.Message
	succeeded := false
	for i, call := range asked.ToolCalls {
		step := tool.Abbreviate(call.Function.Name+" "+call.Function.Arguments, 120)
		text := fmt.Sprintf("Error: not called; make at most %d calls at once", maxCalls)
		if i < maxCalls && ctx.Err() == nil {
			doing("calling " + step)
			result := l.Toolbox.call(ctx, w.Request.Tools, call.Function)
			text = proxy.Describe(result)
			if result.IsError {
				step += " failed: " + tool.Abbreviate(text, 100)
				failure = text
			} else {
				succeeded = true
			}
			w.Steps = append(w.Steps, step)
		}
		results = append(results, chat.Message{Role: "tool", ToolCallID: call.ID, Content: text})
		if !strings.HasPrefix(call.Function.Arguments, "{") || !json.Valid([]byte(call.Function.Arguments)) {
			asked.ToolCalls[i].Function.Arguments = "{}" // some servers refuse a conversation that holds anything else
		}
	}
	w.Request.Messages = slices.Concat(w.Request.Messages, []chat.Message{asked}, results)
	if succeeded {
		return ""
	}
	return failure
}

// conclude takes the last reply, and fails if it is no answer.
func (w *Work) conclude(reply chat.Reply, rounds int) error {
	empty := strings.TrimSpace(reply.Content) == ""
	switch {
	case reply.Refusal != "":
		return errors.New("the model refused: " + tool.Abbreviate(reply.Refusal, 500))
	case reply.Finish == "length" && empty && reply.Reasoned:
		return errors.New(`the model's reasoning used up its token limit before it answered; raise "max_tokens"`)
	case reply.Finish == "length":
		w.Shortfall = `the model reached its token limit; raise "max_tokens", or continue the task`
	case reply.Finish == "content_filter":
		w.Shortfall = "the provider's content filter stopped the answer"
	case w.Request.Last:
		w.Shortfall = fmt.Sprintf("the model was stopped after %d rounds of tool calls (SUB_AGENT_MAX_ROUNDS); "+
			"continue the task to give it more", rounds)
	case len(reply.ToolCalls) > 0:
		w.Shortfall = "the model asked for a tool, but has none"
	}
	if empty {
		return errors.New("there is no answer: " + cmp.Or(w.Shortfall, "the model's reply was empty"))
	}
	w.Answer = reply.Content
	w.Request.Messages = slices.Concat(w.Request.Messages, []chat.Message{{Role: "assistant", Content: reply.Content}})
	return nil
}

func size(messages []chat.Message) (bytes int) {
	for _, m := range messages {
		bytes += len(m.Content)
		for _, call := range m.ToolCalls {
			bytes += len(call.Function.Arguments)
		}
	}
	return bytes
}
