package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
)

func decodeGemini(r io.Reader) (Request, error) {
	var body struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct {
			Parts []struct {
				Text             string
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	err := json.NewDecoder(r).Decode(&body)
	var request Request
	for _, t := range body.Tools {
		for _, function := range t.FunctionDeclarations {
			request.Tools = append(request.Tools, function.Name)
		}
	}
	for _, turn := range body.Contents {
		for _, part := range turn.Parts {
			if result := part.FunctionResponse; result != nil {
				request.Results = append(request.Results, result.Response.Output+result.Response.Error)
			} else {
				request.Texts = append(request.Texts, part.Text)
			}
		}
	}
	return request, err
}

func writeGemini(w io.Writer, _ string, _ Request, reply Reply) {
	part := object{"text": reply.Text}
	if reply.Tool != "" {
		part = object{"functionCall": object{"name": reply.Tool, "args": reply.Input}}
	}
	fmt.Fprintf(w, "data: %s\n\n", encode(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
	}))
}
