package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// TestRealServersGetTheSameThroughAVerbatimGateway compares what each reads on its stdin, and what it answers.
func TestRealServersGetTheSameThroughAVerbatimGateway(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"path":%q,"body":%q}`, r.URL, body)
	}))
	t.Cleanup(echo.Close)
	for _, peer := range []struct{ set, script, flags, tool, arguments, want string }{
		{"gateway", "@modelcontextprotocol/server-everything/dist/index.js", "", "get-sum", `{"b":0,"a":1.50}`, "1.5"},
		{
			"browser", "@playwright/mcp/cli.js", "--headless --isolated --executable-path /nonexistent",
			"browser_fill_form", `{"fields":[{"value":"","type":"textbox","target":"e1","name":""}]}`, "nonexistent",
		},
		{
			"notion", "@notionhq/notion-mcp-server/bin/cli.mjs", "",
			"API-patch-page", `{"properties":{"Tags":{"multi_select":[]},"Due":{"date":null}},"page_id":"p","icon":null}`, "multi_select",
		},
	} {
		t.Run(peer.set, func(t *testing.T) {
			dir := t.TempDir()
			command := func(log string) string {
				return fmt.Sprintf(
					"cd %s; tee %s | BASE_URL=%s node %s %s",
					dir,
					log,
					echo.URL,
					servetest.NodeModule(t, peer.set, peer.script),
					peer.flags,
				)
			}
			cmd := exec.Command("sh", "-c", command("direct"))
			cmd.Env = servetest.Environ(t)
			direct := servetest.Spawn(t, cmd)
			through := start(t, fmt.Sprintf(`servers: {p: {command: sh, args: [-c, %q], prefix: "", verbatim: true}}`, command("through")))

			// These two of server-everything need roots and tasks, which the gateway does not relay.
			original, relayed := schemasOf(t, direct), schemasOf(t, through)
			delete(original, "get-roots-list")
			delete(original, "simulate-research-query")
			for name, schema := range original {
				servetest.Equal(t, relayed[name], schema)
			}
			answer := direct.Call(t.Context(), peer.tool, json.RawMessage(peer.arguments)).Text
			servetest.Contains(t, answer, peer.want)
			servetest.Equal(t, through.Call(t.Context(), peer.tool, json.RawMessage(peer.arguments)).Text, answer)
			for _, log := range []string{"direct", "through"} {
				servetest.Eventually(t, "tee has written "+log, func() bool {
					return strings.Contains(servetest.Read(t, filepath.Join(dir, log)), `"arguments":`+peer.arguments)
				})
			}
			portable := start(t, fmt.Sprintf(`servers: {p: {command: sh, args: [-c, %q]}}`, command("portable")))
			servetest.Lacks(t, fmt.Sprint(schemasOf(t, portable)), "$ref")
		})
	}
}

func schemasOf(t *testing.T, c *servetest.Client) map[string]string {
	t.Helper()
	list, err := c.Session.ListTools(t.Context(), nil)
	servetest.Must(t, err)
	schemas := map[string]string{}
	for _, listed := range list.Tools {
		schemas[listed.Name] = string(jsontree.Encode([]any{listed.InputSchema, listed.OutputSchema}))
	}
	return schemas
}
