package repotest

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// localAISchema is all that LocalAI's agents keep of an argument. They drop a tool that does not decode into it.
type localAISchema struct {
	Type, Description string
	Enum, Required    []string
	Properties        map[string]localAISchema
	Items             *localAISchema
}

func TestEverySchemaSurvivesLocalAI(t *testing.T) {
	for _, server := range servers(t) {
		var tools []struct{ InputSchema localAISchema }
		servetest.Must(t, json.Unmarshal([]byte(read(t, server, "testdata", "tools.json")), &tools))
		servetest.Equal(t, tools[0].InputSchema.Type, "object")
	}
}

type entry struct {
	Type    string
	Command any
	Args    []string
}

type entries struct {
	MCPServers, Servers, MCP map[string]entry
	ContextServers           map[string]entry `json:"context_servers"`
}

// TestEveryBinary checks what needs all the binaries, which take a while to link.
func TestEveryBinary(t *testing.T) {
	bin := servetest.BuildAll(t, servers(t)...)
	t.Run("config", func(t *testing.T) {
		for _, server := range servers(t) {
			binary := filepath.Join(bin, "mcp-"+server)
			checkEntries(t, server, binary, binary)
			checkEntries(t, server, binary, "docker", "--docker")
		}
	})
	t.Run("claude-code", func(t *testing.T) { checkClaudeCode(t, bin) })
	t.Run("opencode", func(t *testing.T) { checkOpencode(t, bin) })
	t.Run("codex", func(t *testing.T) { checkCodex(t, bin) })
	t.Run("gemini", func(t *testing.T) { checkGemini(t, bin) })
	t.Run("python", func(t *testing.T) { checkPython(t, bin) })
	t.Run("packages", func(t *testing.T) { checkEveryPackage(t, bin) })
	t.Run("compose", func(t *testing.T) { checkLocalAICompose(t, bin) })
	t.Run("guides", func(t *testing.T) { checkGuides(t, bin) })
}

func checkEntries(t *testing.T, server, binary, program string, flags ...string) {
	t.Helper()
	file := filepath.Join(servetest.Folder(t, servetest.Files{"tools.yaml": "servers: {think: }"}), "tools.yaml")
	printed := func(client string) string {
		return output(t, servetest.Environ(t, "GATEWAY_CONFIG="+file), append([]string{binary, "config", client}, flags...)...)
	}
	var model struct{ MCP struct{ Stdio string } }
	servetest.Must(t, yaml.Unmarshal([]byte(printed("localai")), &model))
	for _, e := range []entry{
		servetest.Decode[entries](t, model.MCP.Stdio).MCPServers[server],
		servetest.Decode[entries](t, printed("cursor")).MCPServers[server],
		servetest.Decode[entries](t, printed("claude-desktop")).MCPServers[server],
		servetest.Decode[entries](t, printed("gemini")).MCPServers[server],
		servetest.Decode[entries](t, printed("llama-cpp")).MCPServers[server],
		servetest.Decode[entries](t, printed("lm-studio")).MCPServers[server],
		servetest.Decode[entries](t, printed("zed")).ContextServers[server],
		servetest.Decode[entries](t, printed("vscode")).Servers[server],
	} {
		servetest.Equal(t, e.Command, any(program))
		servetest.Equal(t, slices.Contains(e.Args, "mcps/"+server+":latest"), program == "docker")
	}
	local := servetest.Decode[entries](t, printed("opencode")).MCP[server]
	servetest.Equal(t, []any{local.Type, local.Command.([]any)[0]}, []any{"local", program})
	servetest.Contains(
		t,
		run(t, root, "sh", "-c", `claude() { printf '<%s>' "$@"; }; `+printed("claude-code")),
		"<mcp><add><"+server+">",
		"<--><"+program+">",
	)
}

// output returns the stdout of a command that has only the given environment.
func output(t *testing.T, env []string, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = settings.Environ(env).Home(), env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%.200s: %v\n%s\n%s", strings.Join(command, " "), err, out, &stderr)
	}
	return string(out)
}
