package main

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // as main does
	testscript.Main(
		m,
		map[string]func(){"mcp-gateway": main, "mcp-fixture": runFixture, "mcp-scripted": runScripted, "mcp-person": runPerson},
	)
}

// configured returns the settings for a file with the given content.
func configured(t testing.TB, content string, env ...string) []string {
	t.Helper()
	return append(
		[]string{"GATEWAY_CONFIG=" + servetest.Folder(t, servetest.Files{"g.yaml": content}) + "/g.yaml", "GATEWAY_START_WAIT=60"},
		env...)
}

func start(t *testing.T, content string, env ...string) *servetest.Client {
	t.Helper()
	return servetest.Start(t, server(), configured(t, content, env...)...)
}

func TestCatalogue(t *testing.T) {
	servetest.Catalogue(t, server(), configured(t, "discovery: true\nservers: {filesystem: , memory: }")...)
}

func TestAnothersServerGetsOurSchemasRepairsAndLimit(t *testing.T) {
	c := start(t, "servers: {fixture: }", "MCP_MAX_OUTPUT=1000")
	servetest.Equal(t, c.OK("fixture_repeat", args{"text": 7, "times": "3"}), "777")
	c.Fail("fixture_repeat", args{"txet": "a"}, `did you mean "text"`)
	c.Fail("fixture_test_error_handling", nil, "Error: as intended")
	servetest.Contains(t, c.OK("fixture_repeat", args{"text": "x", "times": 50_000}), "characters cut")
	c.Fail("fixture_repeat", args{"text": "x", "times": 33 << 20}, "over the limit of 32 MiB")
	list, err := c.Session.ListTools(t.Context(), nil)
	servetest.Must(t, err)
	servetest.Equal(
		t,
		list.Tools[0].InputSchema.(args)["properties"].(args)["times"],
		any(args{"type": "integer", "description": "How often (may be null)"}),
	)
	c.OK("fixture_test_tool_with_progress", nil)
	servetest.Equal(t, c.Progress("fixture_test_tool_with_progress")[0].Total, 100)
}

func TestFiltersAndNamesThatWouldCollide(t *testing.T) {
	c := start(t, `
servers:
  one: {server: fixture, prefix: "", include: [repeat, crash, "*_simple_*"], exclude: [test_*]}
  two: {server: fixture, prefix: "", include: [repeat, crash], read_only: true}
  off: {server: fixture, disabled: true}`)
	servetest.Equal(t, c.Tools(), []string{"crash", "repeat", "two_repeat"})
	c.Fail("two_crash", nil, "unknown tool")
	prompt, err := c.Session.GetPrompt(
		t.Context(),
		&mcp.GetPromptParams{Name: "two_test_prompt_with_arguments", Arguments: map[string]string{"a": "b"}},
	)
	servetest.Must(t, err)
	servetest.Equal(t, prompt.Messages[0].Content, text("map[a:b]"))
}

func TestResourcesOfTwoServersStayApart(t *testing.T) {
	c := start(t, "servers: {a: {server: fixture, env: {WHO: ' of a'}}, b: {server: fixture, env: {WHO: ' of b'}}}")
	list, err := c.Session.ListResources(t.Context(), nil)
	servetest.Must(t, err)
	servetest.Equal(t, []any{len(list.Resources), list.Resources[4].URI}, []any{6, "gateway:b:test://static-text"})
	for uri, want := range map[string]string{
		"test://static-text": "test://static-text of a", "gateway:b:test://template/7/data": "test://template/7/data of b",
	} {
		result, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		servetest.Must(t, err)
		servetest.Equal(t, []string{result.Contents[0].URI, result.Contents[0].Text}, []string{uri, want})
	}
}

func TestAChildGetsOnlyItsOwnSecrets(t *testing.T) {
	c := start(t, "servers: {fixture: {env: {API_KEY: '${MINE}'}}}", "MINE=hunter22", "THEIRS=swordfish", "MCP_HTTP_TOKEN=the-token")
	environment := c.OK("fixture_environment", nil)
	servetest.Contains(t, environment, "API_KEY=[redacted secret]", "PATH=")
	servetest.Lacks(t, environment, "MINE", "THEIRS", "TOKEN")
}

func TestACrashCostsOneCallWhichIsNotRepeated(t *testing.T) {
	c := start(t, "servers: {fixture: {env: {API_KEY: hunter22}}, once: {server: fixture, maxRetries: 0}}")
	marks := filepath.Join(t.TempDir(), "marks")
	c.Fail("fixture_crash", args{"text": marks}, "may have taken effect")
	servetest.Eventually(t, "it is back", func() bool { return !c.Call(t.Context(), "fixture_repeat", nil).IsError })
	servetest.Equal(t, servetest.Read(t, marks), "crashed")
	servetest.Contains(t, c.Stderr(), "exit status 3", "out of luck with [redacted secret]")
	c.Fail("once_crash", args{"text": marks})
	servetest.Eventually(
		t,
		"it is given up",
		func() bool { return strings.Contains(c.Call(t.Context(), "once_repeat", nil).Text, "given up") },
	)
}

func TestASlowOrMissingServerHoldsUpNoOther(t *testing.T) {
	const file = "servers: {slow: {server: fixture, env: {HANG: 1}}, missing: , fixture: {include: repeat}}"
	c := start(t, file, "GATEWAY_START_WAIT=0")
	servetest.Eventually(t, "the sound one is listed", func() bool { return slices.Equal(c.Tools(), []string{"fixture_repeat"}) })
	out, status := servetest.Run(
		t,
		server(),
		configured(t, "servers: {missing: , fixture: {exclude: crush}, ok: {server: fixture}}"),
		"doctor",
	)
	servetest.Equal(t, status, 1)
	servetest.Contains(
		t,
		out,
		"FAIL  missing: the server missing is down: mcp-missing is neither",
		`"crush", which names no tool`,
		"ok    ok: 16 tools",
	)
}

func TestCancellationAndTimeoutsReachTheServer(t *testing.T) {
	c, dir := start(t, "servers: {fixture: , hasty: {server: fixture, timeout: 1}}"), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	go c.Call(ctx, "fixture_block", args{"text": dir + "/a"})
	fileSays(t, dir+"/a", "began ")
	cancel()
	fileSays(t, dir+"/a", "began cancelled")
	c.Fail("hasty_block", args{"text": dir + "/b"}, "did not answer within 1s")
	fileSays(t, dir+"/b", "began cancelled")
}

func TestChangesAreAnnounced(t *testing.T) {
	l := servetest.Listen(t, server(), configured(t, "servers: {fixture: }", "MCP_HTTP_NO_AUTH=1")...)
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		heard := make(chan string, 100)
		client := mcp.NewClient(&mcp.Implementation{Name: "t"}, &mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { heard <- "tools" },
			ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) { heard <- r.Params.URI },
		})
		session, err := client.Connect(
			t.Context(),
			&mcp.StreamableClientTransport{Endpoint: l.URL + "/mcp"},
			&mcp.ClientSessionOptions{ProtocolVersion: version},
		)
		servetest.Must(t, err)
		servetest.Must(t, session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "test://watched-resource"}))
		seen := map[string]bool{}
		servetest.Eventually(t, "both notices have come", func() bool {
			_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "fixture_grow", Arguments: args{"text": "new." + version}})
			servetest.Must(t, err)
			for time.Sleep(100 * time.Millisecond); len(heard) > 0; {
				seen[<-heard] = true
			}
			_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "fixture_new_" + version})
			return err == nil && seen["tools"] && seen["test://watched-resource"]
		})
		session.Close()
	}
}

func TestRemoteServers(t *testing.T) {
	mux, get := http.NewServeMux(), func(*http.Request) *mcp.Server { return fixture() }
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(get, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(get, nil))
	elsewhere := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request followed a redirect to another site") }),
	)
	t.Cleanup(elsewhere.Close)
	mux.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hunter22" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	c := start(t, `
servers:
  http: {url: "${SITE}/mcp", token: hunter22, include: repeat}
  sse: {url: "${SITE}/sse", headers: {Authorization: Bearer hunter22}, include: repeat}
  moved: {url: "${SITE}/moved", token: hunter22}
  refused: {url: "${SITE}/mcp?api_key=swordfish"}`, "SITE="+site.URL)
	servetest.Equal(t, c.Tools(), []string{"http_repeat", "sse_repeat"})
	servetest.Equal(t, c.OK("http_repeat", args{"text": "a"})+c.OK("sse_repeat", args{"text": "b"}), "ab")
	servetest.Contains(t, c.Stderr(), "redirect", "Unauthorized")
	servetest.Lacks(t, c.Stderr(), "swordfish", "hunter22")
}
