package chat

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
)

// A Message is one turn of a conversation.
type Message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCalls  []Call `json:"tool_calls,omitempty"`
	ToolCallID string `json:"tool_call_id,omitempty"`
	Thoughts
}

// Thoughts are a model's reasoning and its signatures, as the server sent them.
// Some servers refuse a conversation in which a turn with tool calls has lost them.
type Thoughts struct {
	Reasoning        json.RawMessage `json:"reasoning,omitempty"`         // Ollama, LocalAI, vLLM
	ReasoningContent json.RawMessage `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"` // OpenRouter
	ExtraContent     json.RawMessage `json:"extra_content,omitempty"`     // Gemini
}

// A Call is the model's wish to use a tool.
type Call struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function Function `json:"function"`
	// ExtraContent holds Gemini's signature of the thoughts behind the call.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// newCall allows for servers that send the arguments as an object, and leave out the id.
func newCall(id, name string, arguments json.RawMessage) Call {
	text := string(arguments)
	_ = json.Unmarshal(arguments, &text) // it stays as it is unless it is a string
	return Call{ID: cmp.Or(id, rand.Text()[:9]), Type: "function", Function: Function{name, text}}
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

// Add counts more tokens in.
func (u *Usage) Add(more Usage) {
	u.Prompt += more.Prompt
	u.Completion += more.Completion
	u.Total += more.Total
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
			Content content
			Refusal string
			Thoughts
			ToolCalls []struct {
				ID       string
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
				ExtraContent json.RawMessage `json:"extra_content"`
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
	answer, thought := clean(m.Content.text)
	thoughts := Thoughts{given(m.Reasoning), given(m.ReasoningContent), given(m.ReasoningDetails), given(m.ExtraContent)}
	const empty = len(`""`)
	r := Reply{
		Message:  Message{Role: "assistant", Content: answer, Thoughts: thoughts},
		Finish:   choice.FinishReason,
		Refusal:  cmp.Or(m.Refusal, m.Content.refusal),
		Reasoned: thought || len(thoughts.Reasoning) > empty || len(thoughts.ReasoningContent) > empty,
		Usage:    c.Usage,
	}
	r.Usage.Total = cmp.Or(r.Usage.Total, r.Usage.Prompt+r.Usage.Completion)
	for _, sent := range m.ToolCalls {
		call := newCall(sent.ID, sent.Function.Name, sent.Function.Arguments)
		call.ExtraContent = given(sent.ExtraContent)
		r.ToolCalls = append(r.ToolCalls, call)
	}
	return r
}

// given returns a field's value, or nothing for null.
func given(field json.RawMessage) json.RawMessage {
	if string(field) == "null" {
		return nil
	}
	return field
}
