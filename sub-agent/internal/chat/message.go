package chat

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
)

// A Message is one turn of a conversation.
type Message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCalls  []Call `json:"tool_calls,omitempty"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

// A Call is the model's wish to use a tool.
type Call struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function Function `json:"function"`
}

// A Function is a tool's name and its arguments, which should be JSON.
type Function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Usage counts tokens.
type Usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

// A Reply is the model's message and how it ended.
type Reply struct {
	Message
	Finish, Refusal string
	Reasoned        bool // it spent tokens on thoughts, which are not part of Content
	Usage           Usage
}

type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content          content
			Refusal          string
			Reasoning        content
			ReasoningContent content `json:"reasoning_content"`
			ToolCalls        []struct {
				ID       string
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
			} `json:"tool_calls"`
		}
	}
	Usage Usage
	Error json.RawMessage
}

// content is a string, null, or a list of parts.
type content struct{ text, refusal string }

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text, Refusal string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, &c.text)
	}
	for _, part := range parts {
		c.refusal += part.Refusal
		if part.Type == "text" {
			c.text += part.Text
		}
	}
	return nil
}

func (c completion) reply() Reply {
	choice := c.Choices[0]
	m := choice.Message
	answer, thought := withoutThoughts(m.Content.text)
	r := Reply{
		Message: Message{Role: "assistant", Content: answer}, Finish: choice.FinishReason, Refusal: cmp.Or(m.Refusal, m.Content.refusal),
		Reasoned: thought || m.Reasoning.text+m.ReasoningContent.text != "", Usage: c.Usage,
	}
	r.Usage.Total = cmp.Or(r.Usage.Total, r.Usage.Prompt+r.Usage.Completion)
	for _, call := range m.ToolCalls {
		// Some servers send the arguments as an object, and leave out the id.
		arguments := string(call.Function.Arguments)
		_ = json.Unmarshal(call.Function.Arguments, &arguments)
		r.ToolCalls = append(r.ToolCalls, Call{cmp.Or(call.ID, rand.Text()[:9]), "function", Function{call.Function.Name, arguments}})
	}
	return r
}

// withoutThoughts drops a leading <think> block, which is all of a text that was cut off inside it.
func withoutThoughts(text string) (answer string, thought bool) {
	rest, thought := strings.CutPrefix(strings.TrimSpace(text), "<think>")
	if !thought {
		return text, false
	}
	_, answer, _ = strings.Cut(rest, "</think>")
	return strings.TrimSpace(answer), true
}
