package chat

import (
	"encoding/json"
	"strings"
	"testing"
)

// Whatever a server sends, the next request can carry it back: every call has an id to answer.
func FuzzReply(f *testing.F) {
	f.Add(`{"choices":[{"message":{"content":"<think>hm</think> yes"}}],"usage":{"prompt_tokens":2,"completion_tokens":1}}`)
	f.Add(`{"choices":[{"message":{"content":[{"type":"text","text":"a"},{"type":"refusal","refusal":"no"}]}}]}`)
	f.Add(`{"choices":[{"message":{"content":null,"tool_calls":[` +
		`{"function":{"name":"read","arguments":{"path":"a"}}},{"id":"1","function":{"arguments":"{"}}]}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		var raw completion
		if json.Unmarshal([]byte(body), &raw) != nil || len(raw.Choices) == 0 {
			return
		}
		reply := raw.reply()
		sent := raw.Choices[0].Message
		if !strings.Contains(sent.Content.text, reply.Content) {
			t.Errorf("the answer %q became %q", sent.Content.text, reply.Content)
		}
		if len(reply.ToolCalls) != len(sent.ToolCalls) {
			t.Errorf("%d calls became %d", len(sent.ToolCalls), len(reply.ToolCalls))
		}
		for _, call := range reply.ToolCalls {
			if call.ID == "" {
				t.Errorf("the call of %q has no id", call.Function.Name)
			}
		}
	})
}
