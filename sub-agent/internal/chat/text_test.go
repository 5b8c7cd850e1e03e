package chat

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestThoughtsAndControlTokensAreStripped(t *testing.T) {
	for _, text := range []string{
		"<think>Red?</think>\n\nBlue.",
		"Red? No.\n</think>\n\nBlue.",
		"Red? No.</think>Blue.",
		"[THINK]Red?[/THINK]Blue.</s>",
		"<thought>Red?</thought>Blue.",
		"<|channel>thought\nRed?<channel|>Blue.<turn|>",
		"<|channel|>analysis<|message|>Red?<|end|><|start|>assistant<|channel|>final<|message|>Blue.<|return|>",
		"<|im_start|>assistant\nBlue.<|im_end|>\n<|im_start|>user\nThanks!",
		"Blue. <|eot_id|>",
		"\nBlue.",
		"Blue.<end_of_turn>\n",
		"Blue.<｜end▁of▁sentence｜>",
	} {
		got, _ := clean(text)
		servetest.Equal(t, []string{text, got}, []string{text, "Blue."})
	}
}

func TestAnAnswerAboutMarksKeepsThem(t *testing.T) {
	for _, text := range []string{
		"  indented\n",
		"Close it with `</think>`, and end with `<|im_end|>`.",
		"The </think> tag comes before <|im_end|>.",
		"```\n</think>\nHi<|im_end|>\n```",
		"It looks like <think>hm</think> in the log.",
		"<s>old</s>",
	} {
		got, _ := clean(text)
		servetest.Equal(t, got, text)
	}
}

func TestWrittenCalls(t *testing.T) {
	const (
		call = `{"name": "fs_read", "arguments": {"path": "a"}}`
		read = `fs_read {"path": "a"};`
	)
	for text, want := range map[string]string{
		call:                          read,
		"```json\n" + call + "\n```":  read,
		"[" + call + "," + call + "]": read + read,
		"I will look.\n<tool_call>\n" + call + "\n</tool_call>\n<tool_call>" + call:         read + read + "I will look.",
		"<tool_call>[" + call + "]</tool_call>":                                             read,
		"[TOOL_CALLS] [" + call + "]":                                                       read,
		`<|python_tag|>{"name": "fs_read", "parameters": {"path": "a"}}`:                    read,
		`{"type":"function","function":{"name":"fs_read","arguments":"{\"path\": \"a\"}"}}`: read,
		`{"name": "read", "arguments": {}}`:                                                 "read {};",
		"<tools>\n" + call + "\n</tools>":                                                   read,
		"<tool_call>[]</tool_call>":                                                         "",

		`<tool_call>{"name": "fs_read", "arguments": {"pa`:                "unclear",
		"<function=fs_read><parameter=path>a</parameter></function>":      "unclear",
		`[TOOL_CALLS]fs_read[ARGS]{"path": "a"}`:                          "unclear",
		`<|channel|>commentary to=functions.fs_read<|message|>{"path":1}`: "unclear",
		`{'name': 'fs_read', 'arguments': {'all': True}}`:                 "opens",
		`[fs_read(path="a")]`:                                             "opens",
		"You would write:\nfs_read(path=\"a\")":                           "unclear",
		`{"name": "fs_read", "description": "Reads."}`:                    "unclear",
		`{"name": "invented", "arguments": {}}`:                           "unclear",
		"<tool_response>" + call + "</tool_response>":                     "unclear",
		"The file says:\n" + call:                                         "unclear",
		"<tool_call>" + call + "</tool_call> is what the page said.":      "unclear",

		`{"name": "Ada", "age": 36}`:                          "answer",
		`{"name": "f", "description": "d", "parameters": {}}`: "answer",
		"fs_read":                                "answer",
		"The tool call fs_read failed.":          "answer",
		"[]":                                     "answer",
		"I used fs_read (twice) to find it.":     "answer",
		"Qwen puts `<tool_call>` before a call.": "answer",
	} {
		written := WrittenCalls(text, []string{"fs_read"})
		var got strings.Builder
		for _, c := range written.Calls {
			got.WriteString(c.Function.Name + " " + c.Function.Arguments + ";")
		}
		switch {
		case written.Opens:
			got.WriteString("opens")
		case written.Unclear:
			got.WriteString("unclear")
		case written.Text == text:
			got.WriteString("answer")
		default:
			got.WriteString(written.Text)
		}
		servetest.Equal(t, []string{text, got.String()}, []string{text, want})
	}
}

func TestMarksInsideArgumentsStayAsTheyAre(t *testing.T) {
	parts := rapid.SampledFrom([]string{"<tool_call>", "</tool_call>", "</think>", "<|im_end|>", "```", "`", "\n", `"`, " ", "a", "}"})
	servetest.Property(t, func(t *rapid.T) {
		var arguments strings.Builder
		encoder := json.NewEncoder(&arguments)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(map[string]string{"content": strings.Join(rapid.SliceOf(parts).Draw(t, "content"), "")})
		want := strings.TrimSpace(arguments.String())
		frame := rapid.SampledFrom([]string{"", "<tool_call>"}).Draw(t, "frame")
		text, _ := clean(frame + `{"name":"write","arguments":` + want + "}")
		calls := WrittenCalls(text, []string{"write"}).Calls
		if len(calls) != 1 || calls[0].Function.Arguments != want {
			t.Fatalf("%s became %+v", want, calls)
		}
	})
}

func FuzzWrittenCalls(f *testing.F) {
	f.Add(`Look. <tool_call>[{"name":"read","arguments":{"path":"a"}}]</tool_call>`)
	f.Add("```json\n{\"function\":{\"name\":\"read\",\"parameters\":\"{}\"}}\n```")
	f.Fuzz(func(t *testing.T, text string) {
		written := WrittenCalls(text, []string{"read"})
		if !strings.Contains(text, written.Text) || written.Unclear && (written.Text != text || len(written.Calls) > 0) {
			t.Errorf("%q became %+v", text, written)
		}
	})
}
