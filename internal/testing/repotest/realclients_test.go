package repotest

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/agenttest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const (
	thought = "a thought that went all the way"
	token   = "a-token-for-the-client"
)

// A user has every server installed, and a client whose model makes the given calls and then repeats their results.
type user struct {
	*testing.T
	bin, gatewayFile string
	env              []string
	model            *agenttest.Model
	toolName         func(server, tool string) string
}

// A call is one that the model makes.
type call struct {
	server, tool string
	arguments    servetest.Args
}

func thinking(server string) call { return call{server, "think", servetest.Args{"message": thought}} }

func newUser(t *testing.T, bin, client string, toolName func(server, tool string) string, calls ...call) user {
	t.Helper()
	programs := filepath.Dir(client)
	model := agenttest.NewModel(t, func(r agenttest.Request) agenttest.Reply {
		if len(r.Results) < len(calls) {
			next := calls[len(r.Results)]
			return agenttest.Reply{Tool: toolName(next.server, next.tool), Input: next.arguments}
		}
		return agenttest.Reply{Text: "The tool said " + strings.Join(r.Results, "\n")}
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

// connect has each server write its own entry into the client's file.
func (u user) connect(client string) {
	env := append(slices.Clone(u.env), "GATEWAY_CONFIG="+u.gatewayFile, "JELLYFIN_URL=http://127.0.0.1:9")
	for _, server := range servers(u.T) {
		output(u.T, env, filepath.Join(u.bin, "mcp-"+server), "config", client, "--write")
	}
}

// load reads a file in the user's home.
func (u user) load(name string) string {
	return servetest.Read(u, settings.Environ(u.env).Home(), name)
}

// serveThink starts think on HTTP, and returns its URL.
func (u user) serveThink() string {
	cmd := exec.Command(filepath.Join(u.bin, "mcp-think"), "--http", "0")
	cmd.Env = servetest.Environ(u, "MCP_HTTP_TOKEN="+token)
	return servetest.Launch(u, cmd).Await(`Serving (http://\S+/mcp)`)
}

// printedRemote returns a client's entry for think on HTTP, under the name remote.
func (u user) printedRemote(client string) string {
	address := strings.TrimSuffix(strings.TrimPrefix(u.serveThink(), "http://"), "/mcp")
	entry := output(u.T, servetest.Environ(u), filepath.Join(u.bin, "mcp-think"), "config", client, "--http", address)
	return strings.NewReplacer("think", "remote", "<TOKEN>", token).Replace(entry)
}

// save writes a file in the user's home.
func (u user) save(name, content string) {
	path := filepath.Join(settings.Environ(u.env).Home(), name)
	servetest.Must(u, os.MkdirAll(filepath.Dir(path), 0o700))
	servetest.Must(u, os.WriteFile(path, []byte(content), 0o600))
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
	toolName := func(server, tool string) string { return "mcp__" + server + "__" + tool }
	u := newUser(t, bin, agenttest.Real(t, "claude"), toolName, thinking("think"))
	// The command that is printed works too, and makes the file that the other entries join.
	output(t, u.env, "sh", "-c", output(t, u.env, filepath.Join(bin, "mcp-wait"), "config", "claude-code"))
	u.connect("claude-code")
	servetest.Contains(
		t,
		output(t, u.env, "sh", "-c", "echo Think. | claude --print --allowedTools=mcp__think__think"),
		"The tool said",
		thought,
	)
	u.checkSaw()
}

func checkOpencode(t *testing.T, bin string) {
	toolName := func(server, tool string) string { return server + "_" + tool }
	u := newUser(t, bin, agenttest.Real(t, "opencode"), toolName, thinking("think"))
	u.save(".config/opencode/opencode.jsonc", "{\n  // Mine.\n  \"share\": \"disabled\",\n}\n")
	u.connect("opencode")
	servetest.Contains(t, output(t, u.env, "sh", "-c", "echo Think. | opencode run --title=t"), "The tool said", thought)
	u.checkSaw()
}

func checkCodex(t *testing.T, bin string) {
	toolName := func(server, tool string) string { return "mcp__" + strings.ReplaceAll(server, "-", "_") + "." + tool }
	readLong := call{"filesystem", "read", servetest.Args{"path": "long.txt"}}
	u := newUser(t, bin, servetest.NodeModule(t, "oauth", ".bin/codex"), toolName, thinking("think"), thinking("remote"), readLong)
	config := `model = "m"
model_provider = "mock"
check_for_update_on_startup = false
analytics = { enabled = false }
model_providers.mock = { name = "mock", base_url = "` + u.model.URL + `/v1" }
`
	u.save(".codex/config.toml", config+u.printedRemote("codex"))
	u.connect("codex")
	// Codex waits only for a server that is required.
	entry := regexp.MustCompile(`(?m)^\[mcp_servers\.[\w-]+\]\n`)
	u.save(".codex/config.toml", entry.ReplaceAllString(u.load(".codex/config.toml"), "${0}required = true\n"))
	u.save("long.txt", strings.Repeat("a line of \"ordinary\" length in a long file\n", 2000))
	output(t, u.env, "sh", "-c", "echo Think. | codex exec --skip-git-repo-check")
	results := u.model.Last().Results
	servetest.Equal(t, len(results), 3)
	servetest.Contains(t, results[0], thought)
	servetest.Contains(t, results[1], thought)
	servetest.Contains(t, results[2], "long file", "offset")
	servetest.Lacks(t, results[2], "tokens truncated", "chars truncated")
	u.checkSaw()
}

func checkGemini(t *testing.T, bin string) {
	toolName := func(server, tool string) string { return "mcp_" + server + "_" + tool }
	// Gemini CLI holds arguments to the schema, so env must be the JSON text that it is advertised as.
	echo := call{"shell", "execute_command", servetest.Args{"script": "echo $WORD$WORD", "env": `{"WORD": "mur"}`}}
	u := newUser(t, bin, servetest.NodeModule(t, "gemini", ".bin/gemini"), toolName, thinking("think"), thinking("remote"), echo)
	u.env = append(u.env, "GOOGLE_GEMINI_BASE_URL="+u.model.URL, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true")
	type config = map[string]map[string]any
	merged := servetest.Decode[config](t, `{"security": {"auth": {"selectedType": "gemini-api-key"}},
		"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`)
	maps.Copy(merged, servetest.Decode[config](t, u.printedRemote("gemini")))
	data, err := json.Marshal(merged)
	servetest.Must(t, err)
	u.save(".gemini/settings.json", string(data))
	u.connect("gemini")
	said := output(t, u.env, "sh", "-c", "gemini --model gemini-2.5-flash --yolo --prompt Think.")
	servetest.Equal(t, strings.Count(said, thought), 2)
	servetest.Contains(t, said, "murmur")
	u.checkSaw()
}

func checkPython(t *testing.T, bin string) {
	python := servetest.Installed(t, "sdk", "bin/python")
	u := newUser(t, bin, python, nil)
	script, err := filepath.Abs("testdata/client.py")
	servetest.Must(t, err)
	targets := []string{u.serveThink()}
	for _, server := range servers(t) {
		targets = append(targets, filepath.Join(bin, "mcp-"+server))
	}
	said := output(
		t,
		append(u.env, "TOKEN="+token, "GATEWAY_CONFIG="+u.gatewayFile),
		append([]string{python, script, thought}, targets...)...)
	for _, target := range targets {
		servetest.Contains(t, said, target+" lists ")
	}
	servetest.Equal(t, strings.Count(said, thought), 2)
}
