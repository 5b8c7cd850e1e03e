// Package agenttest runs the real Claude Code and opencode against a loopback
// stand-in for the model, and makes strict stubs of them.
package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// A Request is one turn, as the model sees it.
type Request struct {
	Model   string
	Tools   []string
	Texts   []string // of the user and the assistant, in order
	Results []string // of the tools called so far
}

// A Reply is text, a call of a tool, or with Status an error of the API.
type Reply struct {
	Text   string
	Tool   string
	Input  map[string]any
	Status int
}

// A Model speaks the streaming forms of Anthropic's messages and OpenAI's chat completions.
type Model struct {
	URL      string
	mu       sync.Mutex
	requests []Request
}

// NewModel serves until the test ends. Each turn costs 10 tokens in and 5 out.
func NewModel(tb testing.TB, answer func(Request) Reply) *Model {
	m := new(Model)
	mux := http.NewServeMux()
	writers := map[string]func(io.Writer, string, Request, Reply){"/v1/messages": writeMessage, "/v1/chat/completions": writeChunks}
	for path, write := range writers {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			request, err := decode(r.Body)
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			id := m.note(request)
			reply := answer(request)
			if reply.Status != 0 {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(reply.Status)
				fmt.Fprint(w, encode(object{"type": "error", "error": object{"type": "invalid_request_error", "message": reply.Text}}))
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			write(w, id, request, reply)
		})
	}
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

func (m *Model) note(r Request) (id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, r)
	return fmt.Sprint("id_", len(m.requests))
}

// Last returns the latest request that offered tools, which one for a title does not.
func (m *Model) Last() Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range slices.Backward(m.requests) {
		if len(r.Tools) > 0 {
			return r
		}
	}
	return Request{}
}

// content is a string or a list of blocks.
type content []block

type block struct {
	Type, Text string
	Content    content
}

func (c *content) UnmarshalJSON(data []byte) error {
	*c = (content{{}})
	if json.Unmarshal(data, &(*c)[0].Text) == nil {
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func decode(r io.Reader) (Request, error) {
	var body struct {
		Model string
		Tools []struct {
			Name     string
			Function struct{ Name string }
		}
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.NewDecoder(r).Decode(&body)
	request := Request{Model: body.Model}
	for _, t := range body.Tools {
		request.Tools = append(request.Tools, t.Name+t.Function.Name)
	}
	for _, m := range body.Messages {
		for _, b := range m.Content {
			if m.Role != "tool" && b.Type != "tool_result" {
				request.Texts = append(request.Texts, b.Text)
				continue
			}
			for _, part := range b.Content {
				b.Text += part.Text
			}
			request.Results = append(request.Results, b.Text)
		}
	}
	return request, err
}

type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v) // only maps, strings and numbers
	return string(data)
}

func writeMessage(w io.Writer, id string, request Request, reply Reply) {
	start := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": reply.Text}
	reason := "end_turn"
	if reply.Tool != "" {
		start = object{"type": "tool_use", "id": "toolu_" + id, "name": reply.Tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(reply.Input)}
		reason = "tool_use"
	}
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id": id, "type": "message", "role": "assistant", "model": request.Model, "content": []any{},
			"usage": object{"input_tokens": 10, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": object{"output_tokens": 5}},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

func writeChunks(w io.Writer, id string, request Request, reply Reply) {
	delta := object{"role": "assistant", "content": reply.Text}
	reason := "stop"
	if reply.Tool != "" {
		call := object{"index": 0, "id": id, "type": "function", "function": object{"name": reply.Tool, "arguments": encode(reply.Input)}}
		delta["tool_calls"] = []object{call}
		reason = "tool_calls"
	}
	for _, chunk := range []object{
		{"choices": []object{{"index": 0, "delta": delta}}},
		{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}},
			"usage": object{"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}},
	} {
		chunk["id"] = id
		chunk["object"] = "chat.completion.chunk"
		chunk["created"] = 1
		chunk["model"] = request.Model
		fmt.Fprintf(w, "data: %s\n\n", encode(chunk))
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
