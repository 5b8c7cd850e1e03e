package loop

import (
	"encoding/json"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

const (
	// messageFrame is the tokens that a template puts around a message or a call.
	messageFrame = 8
	// shortestCut is the fewest characters to which a result is cut.
	shortestCut = 200
	leftOut     = "[This result was left out to save room. Call the tool again if you need it.]"
)

// fit returns the request's messages within a context of the given tokens, and whether any had to be shortened.
// The system prompt and the task, which is the message at index task, always stay whole.
func fit(r chat.Request, task, context int) (messages []chat.Message, shortened bool, err error) {
	forReply := context / 8
	if r.MaxTokens > 0 {
		forReply = min(r.MaxTokens, context/2)
	}
	room := context - forReply - toolTokens(r.Tools)
	if messageTokens(r.Messages...) <= room {
		return r.Messages, false, nil
	}
	var system []chat.Message
	if r.Messages[0].Role == "system" {
		system = r.Messages[:1]
	}
	room -= messageTokens(system...) + messageTokens(r.Messages[task])
	earlier := slices.Clone(r.Messages[len(system):task])
	rounds := slices.Clone(r.Messages[task+1:])
	newest := len(rounds)
	for i, m := range rounds {
		if m.Role == "assistant" {
			newest = i
		}
	}
	older, latest := rounds[:newest], rounds[newest:]

	// The newest results matter most, but one long result must not push out all that led to it.
	cutResults(latest, max(room*2/3, room-messageTokens(earlier...)-messageTokens(older...)))
	excess := messageTokens(slices.Concat(earlier, rounds)...) - room
	excess = blankResults(earlier, excess)
	excess = blankResults(older, excess)
	earlier, excess = dropOldest(earlier, "user", excess)
	older, excess = dropOldest(older, "assistant", excess)
	if excess > 0 {
		return nil, false, fmt.Errorf("the task needs about %d tokens, %d of them for its tools, and the context has %d; "+
			"shorten it, offer fewer tools, or raise SUB_AGENT_CONTEXT_TOKENS and the model's own context",
			context+excess, toolTokens(r.Tools), context)
	}
	return slices.Concat(system, earlier, r.Messages[task:task+1], older, latest), true, nil
}

// cutResults cuts the middle out of the longest results until the messages take at most room tokens.
func cutResults(messages []chat.Message, room int) {
	whole := slices.Clone(messages)
	// No token is longer than a few characters on average, so nothing longer than this could fit.
	for length := room * 6; messageTokens(messages...) > room && length >= shortestCut; length = length * 9 / 10 {
		for i, m := range whole {
			if m.Role == "tool" {
				messages[i].Content = clip.Middle(m.Content, length)
			}
		}
	}
}

// blankResults replaces results, oldest first, until excess tokens are saved. It returns the excess that remains.
func blankResults(messages []chat.Message, excess int) int {
	for i, m := range messages {
		saved := tokens(m.Content) - tokens(leftOut)
		if excess > 0 && m.Role == "tool" && saved > 0 {
			messages[i].Content = leftOut
			excess -= saved
		}
	}
	return excess
}

// dropOldest drops messages until excess tokens are saved, and on to the next of a role, so that no call loses its result.
func dropOldest(messages []chat.Message, role string, excess int) (kept []chat.Message, remaining int) {
	for len(messages) > 0 && (excess > 0 || messages[0].Role != role) {
		excess -= messageTokens(messages[0])
		messages = messages[1:]
	}
	return messages, excess
}

func toolTokens(tools []tool.Tool) (count int) {
	for _, t := range tools {
		schema, _ := json.Marshal(t.Input) // a schema always has a JSON form
		count += 2*messageFrame + tokens(t.Name) + tokens(t.Description) + tokens(string(schema))
	}
	return count
}

func messageTokens(messages ...chat.Message) (count int) {
	for _, m := range messages {
		count += messageFrame + tokens(m.Content) + tokens(string(m.Reasoning)) + tokens(string(m.ReasoningContent))
		for _, call := range m.ToolCalls {
			count += messageFrame + tokens(call.Function.Name) + tokens(call.Function.Arguments)
		}
	}
	return count
}

// tokens estimates a text's tokens, since the API has no way to count them. The weights are set a little above what
// SmolLM2's tokenizer, whose vocabulary is small, makes of English, code and JSON.
func tokens(text string) int {
	quarters := 0
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf:
			quarters += 2 * utf8.RuneLen(r)
		case unicode.IsDigit(r):
			quarters += 4
		case unicode.IsLower(r) || r == ' ':
			quarters++
		default:
			quarters += 3
		}
	}
	return (quarters + 3) / 4
}
