package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

// takeWrittenCalls makes real calls of those that the model wrote as text.
func takeWrittenCalls(reply *chat.Reply, tools []tool.Tool) chat.Written {
	// A model without tools that writes a call has been asked for one.
	if len(reply.ToolCalls) > 0 || len(tools) == 0 {
		return chat.Written{}
	}
	written := chat.WrittenCalls(reply.Content, tool.Names(tools))
	reply.Content = written.Text
	reply.ToolCalls = written.Calls
	return written
}

// quotesLastCall reports whether a reply shows a call that has just succeeded. A reminder would have the model make it twice.
func quotesLastCall(reply string, messages []chat.Message) bool {
	unspaced := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, m := range slices.Backward(messages) {
		if m.Role == "tool" {
			continue
		}
		return slices.ContainsFunc(m.ToolCalls, func(call chat.Call) bool {
			return strings.Contains(reply, call.Function.Name) && strings.Contains(unspaced(reply), unspaced(call.Function.Arguments))
		})
	}
	return false
}

// mayForceCall reports whether the model can be made to call a tool, which mends a weak model's form where a reminder does not.
// It is never done after a result, since the model may only be quoting a call that was planted there.
func mayForceCall(written chat.Written, messages []chat.Message) bool {
	return written.Opens && !slices.ContainsFunc(messages, func(m chat.Message) bool { return m.Role == "tool" })
}

// reminderFor returns what to tell a model whose reply is neither a call nor an answer, or "" if it is one.
func reminderFor(reply chat.Reply, unclear bool) string {
	switch {
	case len(reply.ToolCalls) > 0 || reply.Refusal != "" || reply.Finish == "content_filter":
		return ""
	case unclear:
		return `That call was not run. Send it again with no other text, as JSON in double quotes: ` +
			`{"name": "the tool", "arguments": {...}}. If it was only an example, give your answer.`
	case strings.TrimSpace(reply.Content) == "":
		return "Your reply was empty. Call a tool, or give your answer."
	}
	return ""
}

// shortfall says why a final reply may not be a whole answer, or is "".
func (l *Loop) shortfall(reply chat.Reply, last, unclear, isStuck bool) string {
	switch {
	case reply.Finish == "length":
		return `the model reached its token limit; raise "max_tokens", or continue the task`
	case reply.Finish == "content_filter":
		return "the provider's content filter stopped the answer"
	case isStuck:
		return "the model was stopped, because it kept repeating a call that gave the same result"
	case last:
		return fmt.Sprintf("the model was stopped after %d rounds of tool calls (SUB_AGENT_MAX_ROUNDS); "+
			"continue the task to give it more", l.MaxRounds)
	case unclear:
		return "it seems to hold a tool call written as text, which was not run"
	case len(reply.ToolCalls) > 0:
		return "the model asked for a tool, but has none"
	}
	return ""
}

// conclude takes the last reply, and fails if it is no answer.
func (w *Work) conclude(reply chat.Reply, shortfall string) error {
	empty := strings.TrimSpace(reply.Content) == ""
	switch {
	case reply.Refusal != "":
		return errors.New("the model refused: " + clip.Abbreviate(reply.Refusal, 500))
	case empty && reply.Finish == "length" && reply.Reasoned:
		return errors.New(`the model's reasoning used up its token limit before it answered; raise "max_tokens"`)
	case empty:
		return errors.New("there is no answer: " + cmp.Or(shortfall, "the model's reply was empty"))
	}
	w.Answer = reply.Content
	w.Shortfall = shortfall
	w.Request.Messages = slices.Concat(w.Request.Messages, []chat.Message{{Role: "assistant", Content: reply.Content}})
	return nil
}
