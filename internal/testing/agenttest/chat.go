package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
)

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

func decodeChat(r io.Reader) (Request, error) {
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
