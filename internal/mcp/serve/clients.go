package serve

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

const (
	tokenPlaceholder = "<TOKEN>"

	// codexOutput leaves room below the 12,000 characters past which Codex cuts the middle out of a result.
	codexOutput = 10_000

	// llamaTimeout outlasts the servers' own time limits, whose replies say more. llama.cpp would give up after 30 seconds.
	llamaTimeout = 15 * time.Minute

	toolsetSetting = "MCP_TOOLSET"

	localAIAdvice = `# LocalAI gives the model these tools only on /v1/mcp/chat/completions,
# or when a request has "metadata": {"mcp_servers": %q}.
# It passes only the text of a result to the model, never an image.
`
)

// A client is a program that people give servers to, and the form of its entries.
type client struct {
	// place is where an entry goes, in words for a person.
	place string
	// local is nil if the client starts no programs.
	local func(name string, l launch) string
	// remote is nil if the client's file takes no URL.
	remote func(name, url, token string) string
	// settings go into a local entry, unless the user has set them.
	settings map[string]string
}

func clients() map[string]client {
	forSmallModels := map[string]string{toolsetSetting: "simple"}
	usual, usualRemote := entryUnder("mcpServers"), remoteUnder("mcpServers", "")
	return map[string]client{
		"claude-code":    {place: "a terminal, as a command", local: claudeCodeEntry, remote: claudeCodeRemote},
		"claude-desktop": {place: "claude_desktop_config.json", local: usual},
		"codex": {
			place: "~/.codex/config.toml", local: codexEntry, remote: codexRemote,
			settings: map[string]string{"MCP_MAX_OUTPUT": strconv.Itoa(codexOutput)},
		},
		"cursor":     {place: "~/.cursor/mcp.json", local: usual, remote: usualRemote},
		"gemini":     {place: "~/.gemini/settings.json", local: usual, remote: remoteUnder("mcpServers", "http")},
		"llama-cpp":  {place: "a file for llama-server --mcp-servers-config", local: llamaEntry, settings: forSmallModels},
		"lm-studio":  {place: "~/.lmstudio/mcp.json", local: usual, remote: usualRemote, settings: forSmallModels},
		"localai":    {place: "the model's YAML config", local: localAIEntry, remote: localAIRemote, settings: forSmallModels},
		"open-webui": {place: "the variable TOOL_SERVER_CONNECTIONS", remote: openWebUIRemote, settings: forSmallModels},
		"opencode":   {place: "~/.config/opencode/opencode.json", local: opencodeEntry, remote: remoteUnder("mcp", "remote")},
		"vscode":     {place: ".vscode/mcp.json", local: vscodeEntry, remote: remoteUnder("servers", "http")},
		"zed": {
			place: "~/.config/zed/settings.json", local: entryUnder("context_servers"), remote: remoteUnder("context_servers", ""),
		},
	}
}

func clientNames() []string { return slices.Sorted(maps.Keys(clients())) }

// A RemoteEntry is what a client needs in order to reach a server at a URL.
type RemoteEntry struct{ Client, Place, Text string }

// RemoteEntries returns one for each client that takes a URL.
func RemoteEntries(name, url, token string) (entries []RemoteEntry) {
	for _, clientName := range clientNames() {
		if c := clients()[clientName]; c.remote != nil {
			entries = append(entries, RemoteEntry{clientName, c.place, c.remote(name, url, token)})
		}
	}
	return entries
}

// entryUnder writes the JSON that most clients read. They differ in the key at the top.
func entryUnder(key string) func(string, launch) string {
	return func(name string, l launch) string { return indented(object{key: object{name: l}}) }
}

// remoteUnder does the same for a URL. kind is the entry's type, for the clients that want one.
func remoteUnder(key, kind string) func(name, url, token string) string {
	return func(name, url, token string) string {
		entry := object{"url": url, "headers": object{"Authorization": "Bearer " + token}}
		if kind != "" {
			entry["type"] = kind
		}
		return indented(object{key: object{name: entry}})
	}
}

func vscodeEntry(name string, l launch) string {
	l.Type = "stdio"
	return entryUnder("servers")(name, l)
}

func llamaEntry(name string, l launch) string {
	l.TimeoutMS = llamaTimeout.Milliseconds()
	return entryUnder("mcpServers")(name, l)
}

// openWebUIRemote writes a value for TOOL_SERVER_CONNECTIONS. The token is a static one, as OAuth would need Open WebUI on HTTPS.
func openWebUIRemote(name, url, token string) string {
	return indented([]object{{
		"type": "mcp", "url": url, "path": "", "auth_type": "bearer", "key": token,
		"config": object{"enable": true}, "info": object{"id": name, "name": name},
	}})
}

func opencodeEntry(name string, l launch) string {
	return indented(object{"mcp": object{name: object{
		"type": "local", "command": append([]string{l.Command}, l.Args...), "environment": l.Env,
	}}})
}

func localAIEntry(name string, l launch) string {
	return localAIBlock(name, "stdio", l)
}

func localAIRemote(name, url, token string) string {
	return localAIBlock(name, "remote", object{"url": url, "token": token})
}

func localAIBlock(name, key string, entry any) string {
	var block strings.Builder
	fmt.Fprintf(&block, localAIAdvice, name)
	block.WriteString("mcp:\n  " + key + ": |\n")
	for line := range strings.Lines(indented(object{"mcpServers": object{name: entry}})) {
		block.WriteString("    " + line)
	}
	return block.String()
}

// codexEntry writes TOML, whose strings and lists of strings can be written as JSON's are.
func codexEntry(name string, l launch) string {
	var entry strings.Builder
	fmt.Fprintf(&entry, "[mcp_servers.%s]\ncommand = %sargs = %s\n[mcp_servers.%[1]s.env]\n", name, indented(l.Command), indented(l.Args))
	for _, key := range slices.Sorted(maps.Keys(l.Env)) {
		entry.WriteString(key + " = " + indented(l.Env[key]))
	}
	return entry.String()
}

func codexRemote(name, url, token string) string {
	return fmt.Sprintf("# Start the server with MCP_MAX_OUTPUT=%d, as Codex cuts the middle out of a longer result.\n"+
		"[mcp_servers.%s]\nurl = %shttp_headers = { Authorization = %q }\n", codexOutput, name, indented(url), "Bearer "+token)
}

func claudeCodeEntry(name string, l launch) string {
	// The name comes first, because -e takes every word up to the next flag.
	words := []string{"claude", "mcp", "add", name}
	for _, key := range slices.Sorted(maps.Keys(l.Env)) {
		words = append(words, "-e", key+"="+l.Env[key])
	}
	return commandLine(slices.Concat(words, []string{"--", l.Command}, l.Args)...)
}

func claudeCodeRemote(name, url, token string) string {
	return commandLine("claude", "mcp", "add", "--transport", "http", name, url, "--header", "Authorization: Bearer "+token)
}

func commandLine(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,@"
	for i, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ") + "\n"
}

// indented returns JSON that ends in a line break.
func indented(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // maps of strings always encode
	return out.String()
}
