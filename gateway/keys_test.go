package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const withKeys = `
servers:
  open: {server: fixture, include: [repeat, grow], env: {WHO: " open"}}
  vault: {server: fixture, include: [repeat, grow], env: {WHO: " vault"}}
keys:
  owner: {token: owner-token}
  guest: {token: guest-token, servers: [open]}
  reader: {token: reader-token, read_only: true}
`

func TestAKeyReachesOnlyWhatItMay(t *testing.T) {
	audit := filepath.Join(t.TempDir(), "audit")
	l := servetest.Listen(t, server(), configured(t, withKeys, "MCP_AUDIT_LOG="+audit)...)
	guest, reader := servetest.Connect(t, l.URL, "guest-token"), servetest.Connect(t, l.URL, "reader-token")
	servetest.Equal(t, len(servetest.Connect(t, l.URL, "owner-token").Tools()), 4)
	servetest.Equal(t, guest.Tools(), []string{"open_grow", "open_repeat"})
	servetest.Equal(t, reader.Tools(), []string{"open_repeat", "vault_repeat"})
	guest.Fail("vault_repeat", nil, "the key guest may not use")
	reader.Fail("open_grow", nil, "read-only")
	servetest.Lacks(t, guest.Fail("nothing", nil), "vault")
	servetest.Contains(t, servetest.Read(t, audit), `"key":"guest","tool":"vault_repeat"`)

	_, readErr := guest.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "gateway:vault:test://static-text"})
	_, promptErr := guest.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "vault_test_simple_prompt"})
	prompts, err := guest.Session.ListPrompts(t.Context(), nil)
	servetest.Must(t, err)
	resources, err := guest.Session.ListResources(t.Context(), nil)
	servetest.Must(t, err)
	servetest.Equal(t, []any{readErr != nil, promptErr != nil, len(prompts.Prompts), len(resources.Resources)}, []any{true, true, 4, 3})
}

func TestLimitsHoldInDiscovery(t *testing.T) {
	l := servetest.Listen(t, server(), configured(t, withKeys+"discovery: true")...)
	guest, reader := servetest.Connect(t, l.URL, "guest-token"), servetest.Connect(t, l.URL, "reader-token")
	servetest.Equal(t, guest.Tools(), []string{"call_tool", "find_tools"})
	found := guest.OK("find_tools", args{"query": "repeating text in the vault"})
	servetest.Contains(t, found, `{"tools":[{"name":"open_repeat"`, `"times":{"type":"integer"`)
	servetest.Lacks(t, found+guest.Fail("call_tool", args{"name": "repeat"}, "open_repeat"), "vault")
	servetest.Equal(t, guest.OK("call_tool", args{"name": "open_repeat", "arguments": `{"text":"a","times":"2"}`}), "aa")
	guest.Fail("call_tool", args{"name": "vault_repeat"}, "may not use")
	guest.Fail("open_repeat", nil, "unknown tool")
	reader.Fail("call_tool", args{"name": "open_grow"}, "read-only")
	servetest.Contains(t, reader.OK("find_tools", args{"query": "grow"}), `"tools":[]`)

	everyone := start(t, withKeys+"discovery: true", "MCP_READ_ONLY=true")
	everyone.OK("call_tool", args{"name": "open_repeat"})
	everyone.Fail("call_tool", args{"name": "open_grow"}, "no tool")
}

func TestDiscoveryByMeaningKeepsToAKeysServers(t *testing.T) {
	request := args{"query": "echo a phrase twice"}
	servetest.Lacks(t, start(t, withKeys+"discovery: true").OK("find_tools", request), "open_repeat")

	l := servetest.Listen(t, server(), configured(t, withKeys+"discovery: true", servetest.WithModel(t)...)...)
	guest := servetest.Connect(t, l.URL, "guest-token")
	found := guest.OK("find_tools", request)
	for strings.Contains(found, "in the background") {
		found = guest.OK("find_tools", request)
	}
	servetest.Contains(t, found, `{"tools":[{"name":"open_repeat"`)
	servetest.Lacks(t, found, "vault")
}

func TestAMistypedKeyEndsTheStart(t *testing.T) {
	for entry, want := range map[string]string{
		"{token: t, server: a}": "did you mean servers", "{token: t, only: a}": "only is not known",
		"{token: t, servers: b}": "not in the file", "{}": "needs a token",
	} {
		out, status := servetest.Run(t, server(), configured(t, "servers: {a: }\nkeys:\n  k: "+entry))
		servetest.Equal(t, status, 1)
		servetest.Contains(t, out, "line 3", want)
	}
}

func TestDiscoveryOfEveryServerTakesUnder1500Characters(t *testing.T) {
	mains, err := filepath.Glob("../*/main.go")
	servetest.Must(t, err)
	var names []string
	for _, path := range mains {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	tools, err := server().Tools(configured(t, "discovery: true\nservers: {"+strings.Join(names, ", ")+"}"))
	servetest.Must(t, err)
	if size := tool.Size([]*mcp.Tool{serve.Definition(tools[0]), serve.Definition(tools[1])}); size >= 1500 || len(tools) != 2 {
		t.Errorf("%d tools in %d characters", len(tools), size)
	}
}
