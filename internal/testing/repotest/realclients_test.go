package repotest

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/agenttest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const thought = "a thought that went all the way"

// A user has every server installed, and a client whose model calls think once.
type user struct {
	*testing.T
	bin, gatewayFile string
	env              []string
	model            *agenttest.Model
	toolName         func(server, tool string) string
}

func newUser(t *testing.T, bin, client string, toolName func(server, tool string) string) user {
	t.Helper()
	programs := filepath.Dir(agenttest.Real(t, client))
	model := agenttest.NewModel(t, func(r agenttest.Request) agenttest.Reply {
		if len(r.Results) == 0 {
			return agenttest.Reply{Tool: toolName("think", "think"), Input: servetest.Args{"message": thought}}
		}
		return agenttest.Reply{Text: "The tool said " + r.Results[0]}
	})
	data := servetest.Folder(t, servetest.Files{"gateway.yaml": "servers: {wait: }"})
	env := servetest.Environ(t, append(model.Env(),
		"PATH="+programs+string(filepath.ListSeparator)+os.Getenv("PATH"), "TMPDIR="+data, "MCP_TIMEOUT=120000",
		"MEMORY_INDEX_PATH="+filepath.Join(data, "memory"), "TODO_FILE_PATH="+filepath.Join(data, "todos.json"),
		"MAILBOX_FILE_PATH="+filepath.Join(data, "mailbox.json"), "CODEMOGGER_DB="+filepath.Join(data, "code"),
		`SCRIPTS=[{"name": "hello", "description": "Greet.", "command": "echo hello"}]`,
	)...)
	return user{t, bin, filepath.Join(data, "gateway.yaml"), env, model, toolName}
}

// printed returns a server's entry for a client, with the one placeholder filled that a server needs to start.
func (u user) printed(server, client string) string {
	entry := output(u.T, servetest.Environ(u), filepath.Join(u.bin, "mcp-"+server), "config", client)
	return strings.ReplaceAll(entry, "/path/to/gateway.yaml", u.gatewayFile)
}

// checkSaw compares the tools that the model was shown with those that each server lists.
func (u user) checkSaw() {
	shown := u.model.Last().Tools
	for _, server := range servers(u.T) {
		cmd := exec.Command(filepath.Join(u.bin, "mcp-"+server))
		cmd.Dir, cmd.Env = u.TempDir(), append(slices.Clone(u.env), "GATEWAY_CONFIG="+u.gatewayFile)
		c := servetest.Spawn(u, cmd)
		tools := c.Tools()
		c.Stop()
		if len(tools) == 0 {
			u.Errorf("%s lists no tools", server)
		}
		for _, tool := range tools {
			if name := u.toolName(server, tool); !slices.Contains(shown, name) {
				u.Errorf("the model was not shown %s", name)
			}
		}
	}
}

func checkClaudeCode(t *testing.T, bin string) {
	u := newUser(t, bin, "claude", func(server, tool string) string { return "mcp__" + server + "__" + tool })
	for _, server := range servers(t) {
		output(t, u.env, "sh", "-c", u.printed(server, "claude-code"))
	}
	servetest.Contains(
		t,
		output(t, u.env, "sh", "-c", "echo Think. | claude --print --allowedTools=mcp__think__think"),
		"The tool said",
		thought,
	)
	u.checkSaw()
}

func checkOpencode(t *testing.T, bin string) {
	u := newUser(t, bin, "opencode", func(server, tool string) string { return server + "_" + tool })
	type config = map[string]map[string]json.RawMessage
	merged := config{"mcp": {}}
	for _, server := range servers(t) {
		maps.Copy(merged["mcp"], servetest.Decode[config](t, u.printed(server, "opencode"))["mcp"])
	}
	data, err := json.Marshal(merged)
	servetest.Must(t, err)
	servetest.Must(t, os.WriteFile(filepath.Join(settings.Environ(u.env).Home(), "opencode.json"), data, 0o600))
	servetest.Contains(t, output(t, u.env, "sh", "-c", "echo Think. | opencode run --title=t"), "The tool said", thought)
	u.checkSaw()
}
