// Package loop has a model work on a request, calling tools, until it answers.
package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

const (
	// maxBadRounds is how many rounds in a row may consist of failed calls.
	maxBadRounds = 4
	maxCalls     = 32 // in one round
	// maxReminders is how often a task's model is asked again, after a reply that is neither a call nor an answer.
	maxReminders = 2
	// MaxConversation is the most bytes in one.
	MaxConversation = 4 << 20
)

// A Loop is shared by all tasks.
type Loop struct {
	Client    *chat.Client
	Toolbox   Toolbox // nil for none
	MaxRounds int
	// ContextTokens is the size of the model's context, or 0 if that is not known.
	ContextTokens int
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
	// FailedSteps counts those of Steps that failed.
	FailedSteps int
	// Unrun says that the model wrote a call that could not be run, and has made no call since.
	Unrun bool
	// Shortened says that the model saw only a part of the conversation, for lack of room.
	Shortened bool

	task     int  // the index of the user's message
	context  int  // in tokens, or 0
	mustCall bool // in the next reply
	repeats  repeats
}

// Run returns the work as far as it got, also on an error. report is given it after each step.
// The request's MustCall holds until the first call.
func (l *Loop) Run(ctx context.Context, request chat.Request, report func(Work)) (Work, error) {
	w := Work{Request: request, task: len(request.Messages) - 1, context: l.ContextTokens, mustCall: request.MustCall}
	w.Request.Tools = nil // a task that is continued has new words, which other tools may fit
	doing := func(activity string) {
		w.Activity = activity
		report(w)
	}
	for round, bad, reminders := 0, 0, 0; ; {
		if l.Toolbox != nil {
			w.Request.Tools, w.Warnings = l.Toolbox.Offer(ctx, request.Messages[w.task].Content, w.Request.Tools)
		}
		last := round == l.MaxRounds || w.repeats.isStuck
		reply, err := l.ask(ctx, &w, last, doing)
		if err != nil {
			return w, err
		}
		written := takeWrittenCalls(&reply, w.Request.Tools)
		if written.Unclear && bad == 0 && quotesLastCall(reply.Content, w.Request.Messages) {
			written = chat.Written{}
		}
		// The arguments of a call that was cut off cannot be trusted.
		canGoOn := len(w.Request.Tools) > 0 && !last && reply.Finish != "length"
		if reminder := reminderFor(reply, written.Unclear); canGoOn && reminder != "" && reminders < maxReminders {
			reminders++
			w.Unrun = w.Unrun || written.Unclear
			w.mustCall = mayForceCall(written, w.Request.Messages)
			said := chat.Message{Role: "assistant", Content: cmp.Or(reply.Content, "(no reply)"), Thoughts: reply.Thoughts}
			w.Request.Messages = slices.Concat(w.Request.Messages, []chat.Message{said, {Role: "user", Content: reminder}})
			continue
		}
		if !canGoOn || len(reply.ToolCalls) == 0 {
			err := w.conclude(reply, l.shortfall(reply, last, written.Unclear, w.repeats.isStuck))
			return w, err
		}
		failure := l.callAll(ctx, &w, reply.Message, doing)
		w.Unrun = false
		w.mustCall = false
		round++
		bad++
		if failure == "" {
			bad = 0
		}
		if err := ctx.Err(); err != nil {
			return w, err
		}
		if bad == maxBadRounds {
			return w, fmt.Errorf("the model's tool calls failed %d rounds in a row, the last with: %s", bad, clip.Abbreviate(failure, 300))
		}
	}
}

// callAll answers each call in turn. It returns the last failure if there was nothing but failures.
func (l *Loop) callAll(ctx context.Context, w *Work, asked chat.Message, doing func(string)) (failure string) {
	var results []chat.Message
	succeeded := false
	for i, call := range asked.ToolCalls {
		step := clip.Abbreviate(call.Function.Name+" "+call.Function.Arguments, 120)
		text := fmt.Sprintf("Error: not called; make at most %d calls at once", maxCalls)
		if w.repeats.holdBack(call.Function, w.Request.Tools) {
			text = notRepeated
		} else if i < maxCalls && ctx.Err() == nil {
			doing("calling " + step)
			var failed bool
			began := time.Now()
			text, failed = l.Toolbox.Call(ctx, &w.Request.Tools, call.Function)
			w.repeats.note(call.Function, text, failed, time.Since(began))
			if failed {
				step += " failed: " + clip.Abbreviate(text, 100)
				failure = text
				w.FailedSteps++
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

// A Toolbox runs the tools. It is an interface so that the loop does not link the protocol.
type Toolbox interface {
	// Offer returns the tools for a task, given those that it had so far, and what is wrong with the servers that have none to give.
	Offer(ctx context.Context, task string, earlier []tool.Tool) (tools []tool.Tool, warnings []string)
	// Call may add to tools.
	Call(ctx context.Context, tools *[]tool.Tool, asked chat.Function) (text string, failed bool)
}
