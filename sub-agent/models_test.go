package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func withFiles(t *testing.T, files servetest.Files) string {
	t.Helper()
	return withServers(t, object{"fs": object{"command": servetest.Build(t, "filesystem"), "cwd": servetest.Folder(t, files)}})
}

// reader makes its first reply, calls properly once reminded, and then answers with the result.
func reader(first object) func(request) object {
	return func(r request) object {
		switch {
		case len(r.Messages) == 1:
			return first
		case r.Messages[len(r.Messages)-1].Role == "user":
			return calls("fs_read", `{"path":"a.txt"}`)
		}
		return says("It says " + r.last())
	}
}

func TestACallWrittenAsTextIsRunOrAskedForAgain(t *testing.T) {
	servers := withFiles(t, servetest.Files{"a.txt": "plum"})
	for text, requests := range map[string]int{
		`{"name": "fs_read", "arguments": {"path": "a.txt"}}`:                        2,
		`<tool_call>{"name": "fs_read", "arguments": {"path": "a.txt"}}</tool_call>`: 2,
		`[fs_read(path="a.txt")]`: 3,
		"":                        3,
	} {
		c, fake := start(t, reader(says(text)), servers)
		got := send(c, object{"message": "Read a.txt"})
		servetest.Contains(t, got.Result, "plum")
		servetest.Equal(t, []any{got.Status, len(got.Steps), len(fake.Requests("POST"))}, []any{"completed", 1, requests})
	}
	c, fake := start(t, func(request) object { return says(`[fs_read(path="a.txt")]`) }, servers)
	got := send(c, object{"message": "Read a.txt"})
	servetest.Equal(t, []any{got.Status, len(fake.Requests("POST"))}, []any{"incomplete", 3})
	servetest.Contains(t, got.Note, "was not run")
}

func TestAFirstCallThatCannotBeReadIsForcedIntoForm(t *testing.T) {
	servers := withFiles(t, servetest.Files{"a.txt": "plum"})
	const attempt = `{'name': 'fs_read', 'arguments': {'path': 'a.txt'}}`
	stubborn := func(text string) func(request) object {
		return func(r request) object {
			if strings.Contains(string(r.Format), `"properties":{"name":{"const":"fs_read"},"arguments":{"type":"object"`) {
				return says(`{"name": "fs_read", "arguments": {"path": "a.txt"}}`)
			}
			return says(text)
		}
	}
	// The same text after the result forces no second call.
	c, _ := start(t, stubborn(attempt), servers)
	servetest.Equal(t, len(send(c, object{"message": "Read a.txt"}).Steps), 1)

	c, _ = start(t, stubborn("You would send "+attempt), servers)
	servetest.Equal(t, len(send(c, object{"message": "How is a file read?"}).Steps), 0)

	// An endpoint that refuses the format still gets the reminder.
	c, _ = start(t, reader(says(attempt)), servers)
	servetest.Contains(t, send(c, object{"message": "Read a.txt", "model": "gpt-5"}).Result, "plum")
}

func TestAnAnswerThatShowsItsCallDoesNotRepeatIt(t *testing.T) {
	for shown, steps := range map[string]int{"a.txt": 1, "b.txt": 3} {
		c, _ := start(t, func(r request) object {
			if r.Messages[len(r.Messages)-1].Role == "user" {
				return calls("fs_read", `{"path":"a.txt"}`)
			}
			return says(`Here is the call: {"name": "fs_read", "arguments": { "path": "` + shown + `" }}`)
		}, withFiles(t, servetest.Files{"a.txt": "plum"}))
		servetest.Equal(t, len(send(c, object{"message": "Read a.txt"}).Steps), steps)
	}
}

func TestAClaimAfterACallThatWasNotRunIsFlagged(t *testing.T) {
	c, _ := start(t, func(r request) object {
		if len(r.Messages) == 1 {
			return says(`[fs_read(path="a.txt")]`)
		}
		return says("I have read it.")
	}, withFiles(t, nil))
	servetest.Contains(t, send(c, object{"message": "Read a.txt"}).Note, "which was not run")
}

func TestReasoningAndSignaturesGoBackWithTheirCalls(t *testing.T) {
	const turn = `{"role":"assistant","content":"","tool_calls":[{"id":"1","type":"function",` +
		`"function":{"name":"fs_read","arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}}],` +
		`"reasoning":"Hm.","reasoning_content":"","reasoning_details":[{"data":"x"}]}`
	c, _ := start(t, func(r request) object {
		if len(r.Messages) == 1 {
			return object{"message": json.RawMessage(turn)}
		}
		back, _ := json.Marshal(r.Messages[1])
		if string(back) != turn {
			return says(string(back))
		}
		return says("the same")
	}, withFiles(t, nil))
	servetest.Equal(t, send(c, object{"message": "a"}).Result, "the same")
}

func TestTheConversationStaysWithinTheContext(t *testing.T) {
	servers := withFiles(t, servetest.Files{"a.txt": "plum\n" + strings.Repeat("filler words\n", 2000)})
	model := func(r request) object {
		if len(r.Messages) < 7 {
			return calls("fs_read", `{"path":"a.txt"}`)
		}
		size := 0
		for _, m := range r.Messages {
			size += len(m.Content)
		}
		if size > 4096*4 || r.Messages[0].Content != "Read a.txt" || !strings.Contains(r.last(), "plum") {
			return says("lost")
		}
		return says("kept")
	}
	c, _ := start(t, model, servers, "SUB_AGENT_CONTEXT_TOKENS=4096")
	got := send(c, object{"message": "Read a.txt"})
	servetest.Equal(t, got.Result, "kept")
	servetest.Contains(t, got.Note, "outgrew the model's context")
	c.Fail("sub_agent_send", object{"message": strings.Repeat("long ", 5000)}, "the context has 4096", "SUB_AGENT_CONTEXT_TOKENS")
}

func TestWithNoModelSet(t *testing.T) {
	lists := func(names string) http.HandlerFunc { return webtest.Reply(200, `{"data":[`+names+`]}`) }
	for want, list := range map[string]http.HandlerFunc{
		`"result":"small 0/0`:    lists(`{"id":"small"}`),
		"one of: small, gpt-5":   lists(`{"id":"small"},{"id":"gpt-5"}`),
		"lists no model":         lists(""),
		"model not found":        lists(`{"id":"small"},{"id":"gpt-3.5-turbo"}`), // the fake was asked for the latter
		`or OPENAI_MODEL (docto`: http.NotFound,
	} {
		c, fake := start(t, parrot, "OPENAI_MODEL=")
		fake.Override("GET", list)
		servetest.Contains(t, c.Call(t.Context(), "sub_agent_send", object{"message": "a"}).Text, want)
	}
}
