package loop

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcps/mcps/sub-agent/internal/chat"
)

const (
	// maxRefits is how often one request is made shorter after the server has found it too long.
	maxRefits = 3
	lastRound = "\n\n[No more tools can be called. Answer now with what you have, and say what is left to do.]"
)

// ask gets the model's next reply. In the last round it offers no tools, since Ollama ignores tool_choice.
func (l *Loop) ask(ctx context.Context, w *Work, last bool, doing func(string)) (chat.Reply, error) {
	if size(w.Request.Messages) > MaxConversation {
		return chat.Reply{}, fmt.Errorf("the conversation has passed %d MiB; start a new task", MaxConversation>>20)
	}
	doing("waiting for the model")
	waiting := func(why string) { doing("will try again: " + why) }
	if w.Request.Model == "" {
		model, err := l.Client.DefaultModel(ctx, waiting)
		if err != nil {
			return chat.Reply{}, err
		}
		w.Request.Model = model
	}
	for refits := 0; ; refits++ {
		request, err := w.nextRequest(last)
		if err != nil {
			return chat.Reply{}, err
		}
		reply, err := l.Client.Complete(ctx, request, waiting)
		w.Usage.Add(reply.Usage)
		context := chat.ContextOf(err)
		switch {
		case context == 0 || refits == maxRefits:
			return reply, err
		case w.context == 0 || context < w.context:
			w.context = context
		default:
			w.context = w.context * 3 / 4 // the size was right, so the estimate of the tokens is too low
		}
	}
}

// nextRequest returns what is sent of the conversation, which itself stays whole.
func (w *Work) nextRequest(last bool) (chat.Request, error) {
	request := w.Request
	request.MustCall = w.mustCall
	if last {
		request.Tools = nil
		// This joins the last result, because some templates refuse a user's message after one.
		request.Messages = slices.Clone(request.Messages)
		request.Messages[len(request.Messages)-1].Content += lastRound
	}
	if w.context == 0 {
		return request, nil
	}
	messages, shortened, err := fit(request, w.task, w.context)
	request.Messages = messages
	w.Shortened = w.Shortened || shortened
	return request, err
}

func size(messages []chat.Message) (bytes int) {
	for _, m := range messages {
		bytes += len(m.Content) + len(m.Reasoning) + len(m.ReasoningContent) + len(m.ReasoningDetails)
		for _, call := range m.ToolCalls {
			bytes += len(call.Function.Arguments)
		}
	}
	return bytes
}
