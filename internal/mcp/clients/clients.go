// Package clients knows the programs that people give servers to: the form of
// their entries, and the files that hold them.
package clients

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/text/configedit"
)

type object = map[string]any

const (
	// codexOutput leaves room below the 12,000 characters past which Codex cuts the middle out of a result.
	codexOutput = 10_000

	// llamaTimeout outlasts the servers' own time limits, whose replies say more. llama.cpp would give up after 30 seconds.
	llamaTimeout = 15 * time.Minute

	// ToolsetSetting chooses the tools for a small model.
	ToolsetSetting = "MCP_TOOLSET"
)

// A Launch is how a client starts a server.
type Launch struct {
	Type      string            `json:"type,omitempty"`
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Env       map[string]string `json:"env,omitempty"`
	TimeoutMS int64             `json:"timeout_ms,omitempty"`
	// Passed names the variables that the server is to get from the client's own environment.
	Passed []string `json:"env_vars,omitempty"`
}

// A Client is a program that people give servers to.
type Client struct {
	Name string
	// Place is where an entry goes, in words for a person.
	Place string
	// Settings go into a local entry, unless the user has set them.
	Settings map[string]string
	// File returns the file that holds the user's entries. It is nil if the user chooses that.
	File func(settings.Environ) string

	// section is the key that holds the entries.
	section string
	// local is nil if the client starts no programs, and remote if it takes no URL.
	local  func(Launch) any
	remote func(url, token string) any
	// reference is how a value names a variable of the client's environment, with %s for the name.
	reference string
	// inherits is set if a server gets that environment without being told.
	inherits bool
}

func all() map[string]Client {
	simple := map[string]string{ToolsetSetting: "simple"}
	return map[string]Client{
		"claude-code": {
			Place: "a terminal, as a command", File: under("CLAUDE_CONFIG_DIR", "", ".claude.json"),
			local: typed, remote: remoteOf("http"), inherits: true,
		},
		"claude-desktop": {Place: "claude_desktop_config.json", File: inAppData("Claude/claude_desktop_config.json"), local: usual},
		"codex": {
			Place: "~/.codex/config.toml", File: under("CODEX_HOME", ".codex", "config.toml"), section: "mcp_servers",
			local: usual, remote: codexRemote, Settings: map[string]string{"MCP_MAX_OUTPUT": strconv.Itoa(codexOutput)},
		},
		"cursor": {
			Place: "~/.cursor/mcp.json", File: under("", ".cursor", "mcp.json"), local: usual, remote: remoteOf(""), reference: "${env:%s}",
		},
		"gemini": {
			Place: "~/.gemini/settings.json", File: under("GEMINI_CLI_HOME", "", ".gemini/settings.json"),
			local: usual, remote: remoteOf("http"), reference: "${%s}",
		},
		"llama-cpp": {Place: "a file for llama-server --mcp-servers-config", local: llamaEntry, Settings: simple},
		"lm-studio": {
			Place: "~/.lmstudio/mcp.json", File: under("", ".lmstudio", "mcp.json"), local: usual, remote: remoteOf(""), Settings: simple,
		},
		"localai":    {Place: "the model's YAML config", local: usual, remote: localAIRemote, Settings: simple, inherits: true},
		"open-webui": {Place: "the variable TOOL_SERVER_CONNECTIONS", remote: remoteOf(""), Settings: simple},
		"opencode": {
			Place: "~/.config/opencode/opencode.json", File: opencodeFile, section: "mcp",
			local: opencodeEntry, remote: remoteOf("remote"), inherits: true,
		},
		"vscode": {
			Place: ".vscode/mcp.json", File: inAppData("Code/User/mcp.json"), section: "servers",
			local: typed, remote: remoteOf("http"), reference: "${env:%s}",
		},
		"zed": {Place: "~/.config/zed/settings.json", File: zedFile, section: "context_servers", local: usual, remote: remoteOf("")},
	}
}

// Names lists the clients.
func Names() []string { return slices.Sorted(maps.Keys(all())) }

// Named returns a client, if there is one of that name.
func Named(name string) (Client, bool) {
	c, found := all()[name]
	c.Name = name
	if c.section == "" {
		c.section = "mcpServers"
	}
	return c, found
}

// StartsPrograms reports whether the client takes a Launch.
func (c Client) StartsPrograms() bool { return c.local != nil }

// TakesURL reports whether the client's file can hold a server's URL.
func (c Client) TakesURL() bool { return c.remote != nil }

// HasFile reports whether the client reads its entries from a file.
func (c Client) HasFile() bool { return c.Name != "open-webui" }

// PassOn makes the server get a variable from the client's own environment. It reports whether the client can do that.
func (c Client) PassOn(l *Launch, name string) bool {
	switch {
	case c.Name == "codex":
		l.Passed = append(l.Passed, name)
	case c.reference != "":
		l.Env[name] = strings.Replace(c.reference, "%s", name, 1)
	default:
		return c.inherits
	}
	return true
}

// layout returns the format of the client's file, and the path of a server's entry in it.
func (c Client) layout(server string, isRemote bool) (configedit.Format, []string) {
	switch c.Name {
	case "codex":
		return configedit.TOML(), []string{c.section, server}
	case "localai":
		key := "stdio"
		if isRemote {
			key = "remote"
		}
		return configedit.JSONInYAML("mcp", key), []string{"mcp", key, c.section, server}
	}
	return configedit.JSON(), []string{c.section, server}
}

func usual(l Launch) any { return l }

func typed(l Launch) any {
	l.Type = "stdio"
	return l
}

func llamaEntry(l Launch) any {
	l.TimeoutMS = llamaTimeout.Milliseconds()
	return l
}

func opencodeEntry(l Launch) any {
	return object{"type": "local", "command": append([]string{l.Command}, l.Args...), "environment": l.Env}
}

// remoteOf makes the usual entry for a URL. kind is its type, for the clients that want one.
func remoteOf(kind string) func(url, token string) any {
	return func(url, token string) any {
		entry := object{"url": url, "headers": object{"Authorization": "Bearer " + token}}
		if kind != "" {
			entry["type"] = kind
		}
		return entry
	}
}

func codexRemote(url, token string) any {
	return object{"url": url, "http_headers": object{"Authorization": "Bearer " + token}}
}

func localAIRemote(url, token string) any { return object{"url": url, "token": token} }

// under finds a file in the folder that a variable names, or else in a folder of the user's home.
func under(variable, inHome, name string) func(settings.Environ) string {
	return func(environ settings.Environ) string {
		if folder := environ.Get(variable); variable != "" && folder != "" {
			return filepath.Join(folder, name)
		}
		return filepath.Join(environ.Home(), inHome, name)
	}
}

// inAppData finds a file where the system keeps the settings of desktop applications.
func inAppData(name string) func(settings.Environ) string {
	switch runtime.GOOS {
	case "windows":
		return under("APPDATA", "AppData/Roaming", name)
	case "darwin":
		return under("", "Library/Application Support", name)
	}
	return under("XDG_CONFIG_HOME", ".config", name)
}

func opencodeFile(environ settings.Environ) string {
	path := under("XDG_CONFIG_HOME", ".config", "opencode/opencode.json")(environ)
	if _, err := os.Stat(path + "c"); err == nil {
		return path + "c"
	}
	return path
}

func zedFile(environ settings.Environ) string {
	if runtime.GOOS == "darwin" {
		return under("", ".config", "zed/settings.json")(environ)
	}
	return inAppData("zed/settings.json")(environ)
}
