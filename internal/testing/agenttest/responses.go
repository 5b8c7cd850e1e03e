package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// decodeResponses names a tool in a namespace as NAMESPACE.NAME.
func decodeResponses(r io.Reader) (Request, error) {
	var body struct {
		Model string
		Tools []struct {
			Name  string
			Tools []struct{ Name string }
		}
		Input []struct{ Content, Output content }
	}
	err := json.NewDecoder(r).Decode(&body)
	request := Request{Model: body.Model}
	for _, t := range body.Tools {
		request.Tools = append(request.Tools, t.Name)
		for _, member := range t.Tools {
			request.Tools = append(request.Tools, t.Name+"."+member.Name)
		}
	}
	for _, item := range body.Input {
		for _, b := range item.Content {
			request.Texts = append(request.Texts, b.Text)
		}
		if item.Output != nil {
			var result strings.Builder
			for _, b := range item.Output {
				result.WriteString(b.Text)
			}
			request.Results = append(request.Results, result.String())
		}
	}
	return request, err
}

func writeResponse(w io.Writer, id string, _ Request, reply Reply) {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}}
	if reply.Tool != "" {
		namespace, name, _ := strings.Cut(reply.Tool, ".")
		item = object{"type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": encode(reply.Input)}
	}
	usage := object{"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
	for _, event := range []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id, "usage": usage}},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}
