package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const issueSchema = `{"type":"object","properties":{"title":{"type":"string"},"labels":{"type":"array","items":{"$ref":"#/$defs/L"}},` +
	`"assignee":{"type":["string","null"]},"id":{"type":"integer"}},"$defs":{"L":{"type":"string"}}}`

const issueTool = `{"name":"edit","title":"Edit","inputSchema":` + issueSchema + `,"_meta":{"x/y":1},` +
	`"outputSchema":{"type":"object","additionalProperties":false}}`

const clearing = `{"title":"","labels":[],"id":12345678901234567,"assignee":null}`

// overHTTP returns a function that makes a request and returns the reply as it was on the wire.
func overHTTP(t *testing.T, file string) func(method, params string) string {
	l := servetest.Listen(t, server(), configured(t, file, "MCP_HTTP_NO_AUTH=1")...)
	return func(method, params string) string {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, l.URL+"/mcp", strings.NewReader(body))
		servetest.Must(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := http.DefaultClient.Do(request)
		servetest.Must(t, err)
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		servetest.Must(t, err)
		return string(reply)
	}
}

func TestVerbatimChangesNothing(t *testing.T) {
	file, folder := scripted(t, "", servetest.Files{"tools/list": listing(issueTool)})
	ask := overHTTP(t, file+"verbatim: true")
	servetest.Contains(
		t,
		ask("tools/list", "{}"),
		`"inputSchema":`+issueSchema,
		`"title":"Edit"`,
		`"x/y":1`,
		`"additionalProperties":false`,
	)
	echoed := ask("tools/call", `{"name":"s_edit","_meta":{"trace":"t1"},"arguments":`+clearing+`}`)
	servetest.Contains(t, strings.ReplaceAll(echoed, `\"`, `"`), `"arguments":`+clearing, `"trace":"t1"`)

	const content = `"content":[{"type":"text","text":"b","annotations":{"priority":1}},{"type":"text","text":"a"},{"type":"novel","z":1}]`
	const structure = `"structuredContent":{"z":1.10,"a":null}`
	answer := func(reply string) string {
		servetest.Must(t, os.WriteFile(filepath.Join(folder, "tools/call"), []byte(reply), 0o600))
		return ask("tools/call", `{"name":"s_edit"}`)
	}
	servetest.Contains(t, answer(`"result":{`+content+`,`+structure+`,"_meta":{"k":[1]},"isError":true}`), content, structure, `"k":[1]`)
	const refusal = `"error":{"code":-32004,"message":"Quota used up","data":{"retry":5}}`
	servetest.Contains(t, answer(refusal), refusal)
}

func TestWithoutVerbatimNullIsPassedAndFillerIsNamed(t *testing.T) {
	file, _ := scripted(
		t,
		"verbatim: false",
		servetest.Files{"tools/list": listing(issueTool, `{"name":"any","inputSchema":{"type":"object"}}`)},
	)
	c := start(t, file+"verbatim: true")
	servetest.Contains(t, c.OK("s_edit", json.RawMessage(clearing)),
		`"arguments":{"id":12345678901234567,"assignee":null}`, `being empty: "title", "labels"`)
	servetest.Contains(t, c.OK("s_any", json.RawMessage(`{"b":[],"a":1}`)), `"arguments":{"b":[],"a":1}`)
	servetest.Contains(t, c.Session.InitializeResult().Instructions, "s_ before their names:\nPrices are in cents.")
}

func TestAServersErrorIsItsOwn(t *testing.T) {
	file, folder := scripted(t, "", servetest.Files{
		"tools/list": listing(issueTool), "tools/call": `"error":{"code":-32003,"message":"No hunter22","data":{"retry":5}}`,
	})
	c := start(t, file)
	servetest.Contains(t, c.Fail("s_edit", nil), "Error: the server s answered with error -32003: No [redacted secret]\n{\"retry\":5}")
	signIn := `"error":{"code":-32042,"message":"Sign in","data":{"url":"https://example.com/in"}}`
	servetest.Must(t, os.WriteFile(filepath.Join(folder, "tools/call"), []byte(signIn), 0o600))
	_, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "s_edit"})
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	servetest.Equal(t, string(refusal.Data), `{"url":"https://example.com/in"}`)
}

func TestAnUnusableToolCostsNoOther(t *testing.T) {
	long := strings.Repeat("n", 64)
	file, _ := scripted(t, "", servetest.Files{"tools/list": listing(
		`{"name":"`+long+`"}`, `{"name":5}`, `null`, `{"name":"odd","description":7,"annotations":"x","inputSchema":true}`,
		`{"name":"app","_meta":{"ui":{"visibility":["app"]}}}`, `{"name":"task","execution":{"taskSupport":"required"}}`,
	)})
	for _, verbatim := range []string{"true", "false"} {
		c := start(t, file+"verbatim: "+verbatim, "MCP_TOOL_PREFIX=team_")
		names := c.Tools()
		servetest.Equal(t, []any{len(names), len(names[0]), names[1]}, []any{2, 64, "team_s_odd"})
		servetest.Contains(t, c.OK(names[0], nil), long)
	}
	out, _ := servetest.Run(t, server(), configured(t, file), "doctor")
	servetest.Contains(t, out, `"app", as it is for the server's own app only`, `"task", as it runs only as a task`)
}

func TestAWrongToolNameIsAnError(t *testing.T) {
	for _, setting := range []string{"MCP_TOOLS", "MCP_CONFIRM"} {
		for _, command := range [][]string{nil, {"doctor"}, {"tools"}} {
			out, status := servetest.Run(t, server(), configured(t, "servers: {fixture: }", setting+"=fixture_repaet"), command...)
			servetest.Equal(t, status, 1)
			servetest.Contains(t, out, setting+` names the unknown tool "fixture_repaet"`)
		}
	}
	c := start(t, "servers: {fixture: , missing: }", "MCP_TOOLS=fixture_repeat,missing_tool")
	servetest.Equal(t, c.Tools(), []string{"fixture_repeat"})
	out, _ := servetest.Run(t, server(), configured(t, "servers: {fixture: }"), "tools")
	servetest.Contains(t, out, "fixture_repeat: Does repeat.")
}

func TestAListIsReadAgainWhenItExpires(t *testing.T) {
	file, folder := scripted(t, "", servetest.Files{"tools/list": `"result":{"ttlMs":1,"tools":[{"name":"old"}]}`})
	c := start(t, file)
	servetest.Equal(t, c.Tools(), []string{"s_old"})
	servetest.Must(
		t,
		os.WriteFile(filepath.Join(folder, "tools/list"), []byte(`"result":{"ttlMs":3600000,"tools":[{"name":"new"}]}`), 0o600),
	)
	servetest.Eventually(t, "the new tool is listed", func() bool { return slices.Equal(c.Tools(), []string{"s_new"}) })
	servetest.Must(t, os.WriteFile(filepath.Join(folder, "tools/list"), []byte(listing()), 0o600))
	servetest.Equal(t, c.Tools(), []string{"s_new"})
}

func TestSecretsAreHiddenOnEveryRoute(t *testing.T) {
	file, _ := scripted(t, "", servetest.Files{
		"tools/list":          listing(`{"name":"type","description":"Uses hunter22","_meta":{"mcps/secrets":["text"]}}`),
		"prompts/list":        `"result":{"prompts":[{"name":"p"}]}`,
		"prompts/get":         `"result":{"messages":[{"role":"user","content":{"type":"text","text":"is hunter\u00322"}}]}`,
		"completion/complete": `"result":{"completion":{"values":["hunter22"]}}`,
	})
	audit := filepath.Join(t.TempDir(), "audit")
	c := start(t, file+"discovery: true", "MCP_AUDIT_LOG="+audit)
	prompt, err := c.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "s_p"})
	servetest.Must(t, err)
	completion, err := c.Session.Complete(t.Context(), &mcp.CompleteParams{Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "s_p"}})
	servetest.Must(t, err)
	found := c.OK("find_tools", args{"query": "type"})
	c.OK("call_tool", args{"name": "s_type", "arguments": `{"text":"typed-password","other":"hunter22"}`})
	for _, shown := range []string{string(jsontree.Encode(prompt)), string(jsontree.Encode(completion)), found, servetest.Read(t, audit)} {
		servetest.Contains(t, shown, "[redacted secret]")
		servetest.Lacks(t, shown, "hunter22", "typed-password")
	}
	servetest.Contains(t, found, "Prices are in cents.")

	asText := start(t, file+"discovery: true", "MCP_RESULT_FORMAT=text").OK("find_tools", args{"query": "type"})
	servetest.Contains(t, asText, "name: s_type\ndescription: Uses [redacted secret]\narguments: {", "Prices are in cents.")
}

func TestAnExpiredSessionCostsNoCall(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusBadRequest} {
		var forgotten, latest atomic.Value
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return fixture() }, nil)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			session := r.Header.Get("Mcp-Session-Id")
			if session == forgotten.Load() {
				http.Error(w, "no valid session", status)
				return
			}
			latest.Store(session)
			handler.ServeHTTP(w, r)
		}))
		t.Cleanup(site.Close)
		c := start(t, "servers: {r: {url: "+site.URL+", maxRetries: 0}}")
		for range 3 {
			servetest.Equal(t, c.OK("r_repeat", args{"text": "a"}), "a")
			forgotten.Store(latest.Load())
		}
	}
}

func TestAFloodOfUpdatesCountsAsFew(t *testing.T) {
	l := servetest.Listen(t, server(), configured(t, "servers: {fixture: }", "MCP_HTTP_NO_AUTH=1")...)
	var heard atomic.Int64
	client := mcp.NewClient(&mcp.Implementation{Name: "t"}, &mcp.ClientOptions{
		ResourceUpdatedHandler: func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { heard.Add(1) },
	})
	transport := &mcp.StreamableClientTransport{Endpoint: l.URL + "/mcp"}
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	servetest.Must(t, err)
	defer session.Close()
	servetest.Must(t, session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "test://watched-resource"}))
	const sent = 5000
	_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "fixture_flood", Arguments: args{"times": sent}})
	servetest.Must(t, err)
	servetest.Eventually(t, "an update has come", func() bool { return heard.Load() > 0 })
	if heard.Load() >= sent/2 {
		t.Errorf("%d of %d updates were passed on one by one", heard.Load(), sent)
	}
}
