package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/mcps/mcps/internal/testing/webtest"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

const key = "sk-the-test-key"

type object = webtest.Object

// A request is all that the fake accepts.
type request struct {
	Model         string
	Messages      []chat.Message
	Tools         []struct{ Function struct{ Name string } }
	Format        json.RawMessage `json:"response_format"`
	MaxTokens     int             `json:"max_tokens"`
	MaxCompletion int             `json:"max_completion_tokens"`
}

func (r request) last() string { return r.Messages[len(r.Messages)-1].Content }

// malformed says what OpenAI would refuse in a conversation.
func (r request) malformed() string {
	var due []string
	for _, m := range r.Messages {
		if m.Role == "tool" && len(due) > 0 && due[0] == m.ToolCallID {
			due = due[1:]
		} else if m.Role == "tool" || len(due) > 0 {
			return "each tool call must be followed by its result"
		}
		for _, call := range m.ToolCalls {
			due = append(due, call.ID)
			if call.ID == "" || !json.Valid([]byte(call.Function.Arguments)) {
				return "a tool call needs an id and JSON arguments"
			}
		}
	}
	if len(due) > 0 || r.Model == "" || len(r.Messages) == 0 {
		return "the request is incomplete"
	}
	return ""
}

// newFake serves an endpoint whose model is a function that returns a choice.
func newFake(t *testing.T, model func(request) object) *webtest.Fake {
	t.Helper()
	refuse := func(w http.ResponseWriter, status int, message string, param, code any) {
		webtest.JSON(w, status, object{"error": object{"message": message, "param": param, "code": code}})
	}
	models := []string{"small", "gpt-5"}
	return webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked request
		switch err := json.NewDecoder(r.Body).Decode(&asked); {
		case r.Header.Get("Authorization") != "Bearer "+key:
			refuse(w, 401, "Incorrect API key provided", nil, "invalid_api_key")
		case r.Method+r.URL.Path == "GET/v1/models":
			webtest.JSON(w, 200, object{"data": []object{{"id": models[0]}, {"id": models[1]}}})
		case r.Method+r.URL.Path != "POST/v1/chat/completions":
			http.NotFound(w, r)
		case err != nil || asked.malformed() != "":
			refuse(w, 400, fmt.Sprint(err, asked.malformed()), "messages", nil)
		case !slices.Contains(models, asked.Model):
			refuse(w, 404, "model not found", nil, 404)
		case asked.Model == "gpt-5" && asked.MaxTokens > 0:
			refuse(w, 400, "Use max_completion_tokens instead", "max_tokens", "unsupported_parameter")
		case asked.Model == "gpt-5" && asked.Format != nil:
			refuse(w, 400, "Invalid schema", "response_format", nil)
		default:
			webtest.JSON(w, 200, object{"choices": []object{model(asked)},
				"usage": object{"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}})
		}
	}))
}

func says(content any) object {
	return object{"finish_reason": "stop", "message": object{"role": "assistant", "content": content}}
}

func calls(name string, arguments any) object {
	call := object{"function": object{"name": name, "arguments": arguments}}
	return object{"finish_reason": "tool_calls", "message": object{"content": nil, "tool_calls": []object{call}}}
}

// parrot answers with all that it was sent.
func parrot(r request) object {
	said := fmt.Sprintf("%s %d/%d", r.Model, r.MaxTokens, r.MaxCompletion)
	for _, m := range r.Messages {
		said += fmt.Sprintf(" %s:%.12s", m.Role, m.Content)
	}
	return says(said)
}

func env(url string) []string {
	return []string{"OPENAI_BASE_URL=" + url + "/v1/", "OPENAI_API_KEY=" + key, "OPENAI_MODEL=small"}
}
