package main

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func start(t *testing.T, model func(request) object, more ...string) (*servetest.Client, *webtest.Fake) {
	t.Helper()
	fake := newFake(t, model)
	return servetest.Start(t, server(), append(env(fake.URL), more...)...), fake
}

func send(c *servetest.Client, args object) sendResult {
	return servetest.Get[sendResult](c, "sub_agent_send", args)
}

func TestWhatIsSent(t *testing.T) {
	c, fake := start(t, parrot, "SUB_AGENT_SYSTEM_PROMPT=Be kind.")
	first := send(c, object{"message": "one", "max_tokens": 9})
	servetest.Equal(t, []any{first.Status, first.Result, first.Usage.Total}, []any{"completed", "small 9/0 system:Be kind. user:one", 12})
	second := send(c, object{"message": "two", "task_id": first.TaskID, "model": "gpt-5", "max_tokens": 7, "system": "Go"})
	servetest.Equal(t, second.Result, "gpt-5 0/7 system:Be kind.\n\nGo user:one assistant:small 9/0 sy user:two")
	servetest.Contains(t, send(c, object{"message": "three", "task_id": second.TaskID, "max_tokens": 5}).Result, "gpt-5 0/5", "user:two",
		"user:three")
	servetest.Equal(t, len(fake.Requests("POST")), 4)
	c.Fail("sub_agent_send", object{"message": "a", "model": "huge"}, "model not found", "OPENAI_MODEL", `"status":"error"`)
	servetest.Start(t, server()).Fail("sub_agent_send", object{"message": "a"}, "OPENAI_API_KEY is not set")
}

func TestOnlyAWholeAnswerIsCompleted(t *testing.T) {
	ends := func(reason string, message object) object { return object{"finish_reason": reason, "message": message} }
	for want, choice := range map[string]object{
		`"completed","result":"ab"`: says([]object{{"type": "text", "text": "a"}, {"type": "thinking", "text": "?"},
			{"type": "text", "text": "b"}}),
		`"completed","result":"4 <think>"`: says("<think>hm</think>\n4 <think>"),
		`"incomplete","result":"half"`:     ends("length", object{"content": "half"}),
		`"incomplete","result":"so"`:       ends("content_filter", object{"content": "so"}),
		`"error":"there is no answer`:      says(nil),
		`"error":"the model refused: no"`:  ends("stop", object{"refusal": "no"}),
		`"error":"the model's reasoning`:   ends("length", object{"content": "", "reasoning": "hm"}),
		`reasoning used up`:                ends("length", object{"content": "<think>hm"}),
	} {
		c, _ := start(t, func(request) object { return choice })
		reply := c.Call(t.Context(), "sub_agent_send", object{"message": "a"})
		servetest.Contains(t, reply.Text, want)
		servetest.Equal(t, reply.IsError, !strings.Contains(want, `"result"`))
	}
}

func TestBackgroundTasksQueueWaitAndCancel(t *testing.T) {
	c, fake := start(t, parrot, "SUB_AGENT_BACKGROUND_DEFAULT=true", "SUB_AGENT_MAX_TASKS=1")
	status := func(id string, wait float64) string {
		return servetest.Get[taskResult](c, "sub_agent_get_result", object{"task_id": id, "wait": wait}).Result.Status
	}
	fake.Override("POST", webtest.Stall)
	stuck := send(c, object{"message": "stuck"}).TaskID
	servetest.Eventually(t, "it has been sent", func() bool { return len(fake.Requests("POST")) == 1 })
	fake.Override("POST", nil)
	next := send(c, object{"message": "next"}).TaskID
	servetest.Equal(t, []string{status(stuck, 0), status(next, 0.05)}, []string{"running", "queued"})
	c.Fail("sub_agent_send", object{"message": "more", "task_id": stuck}, "still running")
	servetest.Contains(t, c.OK("sub_agent_cancel", object{"task_id": stuck}), `"status":"cancelled"`)
	servetest.Equal(t, status(next, 60), "completed")
	servetest.Contains(t, c.OK("sub_agent_cancel", object{"task_id": next}), "ended already")
	servetest.Equal(t, send(c, object{"message": "now", "task_id": stuck, "background": false}).Result, "small 0/0 user:stuck\n\nnow")
	servetest.Contains(t, c.OK("sub_agent_list", object{"offset": 1, "limit": 1}), `"request":"next"`, `"count":1,"total":3`)
}

func TestResultsExpire(t *testing.T) {
	c, _ := start(t, parrot, "TTL=1ms")
	id := send(c, object{"message": "a"}).TaskID
	servetest.Eventually(t, "it has expired", func() bool { return strings.Contains(c.OK("sub_agent_list", nil), `"results":[]`) })
	c.Fail("sub_agent_get_result", object{"task_id": id}, "not found", "TTL")
}

func TestALongAnswerComesInPages(t *testing.T) {
	whole := strings.Repeat("é\"0123456", 500)
	c, _ := start(t, func(request) object { return says(whole) }, "MCP_MAX_OUTPUT=1500")
	first := send(c, object{"message": strings.Repeat("long ", 1000)})
	var got strings.Builder
	got.WriteString(first.Result)
	for offset := first.NextOffset; offset > 0; {
		page := servetest.Get[taskResult](c, "sub_agent_get_result", object{"task_id": first.TaskID, "offset": offset})
		got.WriteString(page.Result.Response)
		offset = page.NextOffset
	}
	servetest.Equal(t, got.String(), whole)
}

func TestWhatIsWaitedOut(t *testing.T) {
	for name, c := range map[string]struct {
		refusal  http.HandlerFunc
		attempts int32
	}{
		"loading":    {webtest.Reply(503, `{"error":{"message":"Loading model","code":503}}`), 2},
		"opaque":     {webtest.Reply(503, "", "Retry-After", "0.1"), 2},
		"rate limit": {webtest.Reply(429, `{"error":"slow down"}`), 2},
		"no credit":  {webtest.Reply(429, `{"error":{"message":"pay","code":"insufficient_quota"}}`), 1},
		"told not":   {webtest.Reply(500, "", "X-Should-Retry", "false"), 1},
		"too late":   {webtest.Reply(429, "", "Retry-After", "86400"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			client, fake := start(t, parrot)
			var attempts atomic.Int32
			fake.Override("POST", func(w http.ResponseWriter, r *http.Request) {
				if attempts.Add(1) == 1 {
					c.refusal(w, r)
				} else {
					webtest.JSON(w, 200, object{"choices": []object{says("ok")}})
				}
			})
			reply := client.Call(t.Context(), "sub_agent_send", object{"message": "a"})
			servetest.Equal(t, []any{attempts.Load(), reply.IsError}, []any{c.attempts, c.attempts == 1})
		})
	}
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{
		Env: env, TimeoutSetting: "SUB_AGENT_TIMEOUT", Key: key, KeySetting: "OPENAI_API_KEY",
		Calls: map[string]object{"sub_agent_send": {"message": "a"}},
	})
}

func TestDoctor(t *testing.T) {
	url := newFake(t, parrot).URL
	for model, want := range map[string]string{"small": "ok    model: small is there", "huge": "set OPENAI_MODEL to one of: small, gpt-5"} {
		out, _ := servetest.Run(t, server(), append(env(url), "OPENAI_MODEL="+model), "doctor")
		servetest.Contains(t, out, want)
	}
}

func TestSoak(t *testing.T) {
	servetest.Soak(t, server(), servetest.Samples{Only: servetest.Values{"wait": {nil, 0.01, -1}}}, env(newFake(t, parrot).URL)...)
}

func TestLive(t *testing.T) {
	c := servetest.Start(t, server(), webtest.Live(t, "SUB_AGENT_ACCEPTANCE", "OPENAI_")...)
	servetest.Contains(t, send(c, object{"message": "What is 6 times 7? Answer in digits."}).Result, "42")
}
