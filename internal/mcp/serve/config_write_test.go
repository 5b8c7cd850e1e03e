package serve_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// configure runs config in a home folder, with the settings and the words of the command line each in one text.
func configure(t *testing.T, home, env, args string, wantStatus int) string {
	t.Helper()
	environ := append(strings.Fields(env), "HOME="+home)
	out, status := servetest.Run(t, sample(nil), environ, append([]string{"config"}, strings.Fields(args)...)...)
	if status != wantStatus {
		t.Fatalf("config %s: status %d: %s", args, status, out)
	}
	return out
}

func TestWriteCanBeRepeatedAndTakenBack(t *testing.T) {
	const json = "// mine\n{\n  \"z\": 1.10,\n  \"KEY\": {\n    \"other\": {} // theirs\n  }\n}\n"
	under := func(key string) string { return strings.Replace(json, "KEY", key, 1) }
	for _, c := range []struct{ client, file, content string }{
		{"claude-code", ".claude.json", under("mcpServers")},
		{"claude-desktop", ".config/Claude/claude_desktop_config.json", under("mcpServers")},
		{"codex", ".codex/config.toml", "# mine\n[mcp_servers.other]\ncommand = 'x'\n"},
		{"cursor", ".cursor/mcp.json", under("mcpServers")},
		{"gemini", ".gemini/settings.json", under("mcpServers")},
		{"llama-cpp --file ~/servers.json", "servers.json", under("mcpServers")},
		{"lm-studio", ".lmstudio/mcp.json", under("mcpServers")},
		{"localai --file=~/m.yaml", "m.yaml", "mcp:\n  stdio: |\n    {\"mcpServers\": {\"other\": {}}}\nname: m # mine\n"},
		{"opencode", ".config/opencode/opencode.jsonc", under("mcp")},
		{"vscode", ".config/Code/User/mcp.json", under("servers")},
		{"zed", ".config/zed/settings.json", under("context_servers")},
	} {
		home := servetest.Folder(t, servetest.Files{c.file: c.content})
		servetest.Contains(t, configure(t, home, "SAMPLE_KEY=hunter22", c.client+" --write", 0), "Wrote", c.file+".bak", "was not written")
		written := servetest.Read(t, home, c.file)
		servetest.Contains(t, written, "mcp-sample", "other", "mine")
		servetest.Lacks(t, written, "hunter22", "<SAMPLE_KEY>")
		servetest.Contains(t, configure(t, home, "SAMPLE_KEY=hunter22", c.client+" --write", 0), "already")
		servetest.Contains(t, configure(t, home, "", c.client+" --remove", 0), "Removed")
		servetest.Contains(t, configure(t, home, "", c.client+" --remove", 0), "There is no entry")
		servetest.Equal(t, servetest.Read(t, home, c.file), c.content)
		servetest.Equal(t, servetest.Read(t, home, c.file+".bak"), c.content)
		servetest.Equal(t, servetest.Read(t, home, c.file+".bak.2"), written)
	}
}

func TestARepeatDropsNoLimitAndNoToken(t *testing.T) {
	const file = ".cursor/mcp.json"
	home := t.TempDir()
	configure(t, home, "SAMPLE_KEY=hunter22 MCP_READ_ONLY=true SAMPLE_STORE=/srv/s.json", "cursor --write --with-secrets", 0)
	info, err := os.Stat(filepath.Join(home, file))
	servetest.Must(t, err)
	servetest.Equal(t, info.Mode().Perm(), 0o600)
	added := strings.Replace(servetest.Read(t, home, file), `"command"`, `"timeout": 5, "command"`, 1)
	servetest.Must(t, os.WriteFile(filepath.Join(home, file), []byte(added), 0o600))

	out := configure(t, home, "MCP_MAX_OUTPUT=2000", "cursor --write --docker", 0)
	servetest.Contains(t, out, "keeps its MCP_READ_ONLY, SAMPLE_KEY, SAMPLE_STORE")
	servetest.Contains(t, strings.Join(strings.Fields(servetest.Read(t, home, file)), " "), `"timeout": 5`, `"SAMPLE_KEY": "hunter22"`,
		`"MCP_READ_ONLY": "true"`, `"-e", "MCP_READ_ONLY"`, `"/srv:/srv"`, `"MCP_MAX_OUTPUT": "2000"`)
	servetest.Contains(t, configure(t, home, "SAMPLE_KEY=another22", "cursor --write --docker", 0), "keeps the value that it had")
}

func TestASecretIsTakenFromTheClientsEnvironmentWhereItCanBe(t *testing.T) {
	home := t.TempDir()
	for _, client := range []string{"codex", "cursor"} {
		servetest.Contains(t, configure(t, home, "SAMPLE_KEY=hunter22", client+" --write", 0), "Set it where "+client+" starts")
	}
	servetest.Contains(t, servetest.Read(t, home, ".codex/config.toml"), `env_vars = ["SAMPLE_KEY"]`)
	servetest.Contains(t, servetest.Read(t, home, ".cursor/mcp.json"), "${env:SAMPLE_KEY}")
	configure(t, home, "MCP_HTTP_TOKEN=a-long-enough-token", "gemini --write --http 8080", 0)
	servetest.Lacks(t, servetest.Read(t, home, ".gemini/settings.json"), "a-long-enough-token")
	configure(t, home, "MCP_HTTP_TOKEN=a-long-enough-token", "gemini --write --http 8080 --with-secrets", 0)
	configure(t, home, "", "gemini --write --http 8080", 0)
	servetest.Contains(t, servetest.Read(t, home, ".gemini/settings.json"), "Bearer a-long-enough-token")
}

func TestWhatIsNotOursIsLeftOrNamed(t *testing.T) {
	const stranger = `{"mcpServers": {"sample": {"command": "npx", "trust": true, "env": {"THEIRS": "1"}}}}`
	home := servetest.Folder(t, servetest.Files{".cursor/mcp.json": "{\n\"a\" 1}", "dotfiles/settings.json": stranger, ".gemini/x": ""})
	link := filepath.Join(home, ".gemini/settings.json")
	servetest.Must(t, os.Symlink("../dotfiles/settings.json", link))

	servetest.Contains(t, configure(t, home, "", "cursor --write", 1), "mcp.json was left alone: line 2")
	servetest.Equal(t, servetest.Read(t, home, ".cursor/mcp.json"), "{\n\"a\" 1}")
	servetest.Contains(t, configure(t, home, "", "localai --write", 2), "--file")
	servetest.Contains(t, configure(t, home, "", "gemini --remove", 1), "runs another program, npx")
	servetest.Contains(t, configure(t, home, "", "gemini --write", 0), "ran another program, npx")
	servetest.Lacks(t, servetest.Read(t, home, "dotfiles/settings.json"), "THEIRS", "trust")
	_, err := os.Readlink(link)
	servetest.Must(t, err)
}

func TestDoctorMakesOneRealCall(t *testing.T) {
	s := sample(nil)
	s.Trial = []string{"echo", "text=hello"}
	out, status := servetest.Run(t, s, []string{"MCP_TOOL_PREFIX=x_"}, "doctor", "--call")
	servetest.Equal(t, status, 0)
	servetest.Contains(t, out, "ok    settings", "call echo text=hello\nok\n")
}
