package finder

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy/schema"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// otherProjects lists the tools of real servers. They are never called, so their keys need only be set.
func otherProjects(t *testing.T) (entries []Entry) {
	for _, s := range []struct{ name, set, script, argument string }{
		{"github", "discovery", "@modelcontextprotocol/server-github/dist/index.js", ""},
		{"slack", "discovery", "@modelcontextprotocol/server-slack/dist/index.js", ""},
		{"maps", "discovery", "@modelcontextprotocol/server-google-maps/dist/index.js", ""},
		{"browser", "browser", "@playwright/mcp/cli.js", ""},
		{"files", "filesystem", "@modelcontextprotocol/server-filesystem/dist/index.js", t.TempDir()},
		{"graph", "memory", "@modelcontextprotocol/server-memory/dist/index.js", ""},
		{"notion", "notion", "@notionhq/notion-mcp-server/bin/cli.mjs", ""},
		{"demo", "gateway", "@modelcontextprotocol/server-everything/dist/index.js", ""},
	} {
		node := exec.Command("node", servetest.NodeModule(t, s.set, s.script))
		if s.argument != "" {
			node.Args = append(node.Args, s.argument)
		}
		node.Env = servetest.Environ(t, "SLACK_BOT_TOKEN=none", "SLACK_TEAM_ID=none", "GOOGLE_MAPS_API_KEY=none")
		client := servetest.Spawn(t, node)
		for listed, err := range client.Session.Tools(t.Context(), nil) {
			servetest.Must(t, err)
			name := s.name + "_" + strings.TrimPrefix(listed.Name, s.name+"_")
			spec := tool.Spec{Name: name, Description: listed.Description, Input: schema.Parse(jsontree.From(listed.InputSchema))}
			entries = append(entries, Entry{Tool: tool.Tool{Spec: spec}, Server: s.name})
		}
		client.Stop()
	}
	return entries
}

func meaningOf(t *testing.T) *Meaning {
	builtIn := model.Settings{Name: "all-MiniLM-L6-v2", Folder: settings.Path(servetest.Models(t))}
	meaning := NewMeaning(t.TempDir(), builtIn.Embedder(nil, EmbeddedTokens, nil))
	t.Cleanup(meaning.Close)
	return meaning
}

func TestToolsOfOtherProjectsAreFound(t *testing.T) {
	entries := otherProjects(t)
	t.Logf("%d tools", len(entries))
	meaning := meaningOf(t)
	for _, half := range []string{"others-tuning", "others-held-out"} {
		byWords, withModel := topFive(t, entries, half, nil), topFive(t, entries, half, meaning)
		if withModel < byWords+0.1 {
			t.Errorf("%s: the model finds %.2f, and words alone %.2f", half, withModel, byWords)
		}
	}
}
