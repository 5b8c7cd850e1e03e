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
	bearer           = "Bearer " + tokenPlaceholder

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
	// local is nil if the client starts no programs.
	local func(name string, l launch) string
	// remote is nil if the client's file takes no URL.
	remote func(name, url string) string
	// settings go into a local entry, unless the user has set them.
	settings map[string]string
}

func clients() map[string]client {
	forSmallModels := map[string]string{toolsetSetting: "simple"}
	return map[string]client{
		"claude-code":    {local: claudeCodeEntry, remote: claudeCodeRemote},
		"claude-desktop": {local: entryUnder("mcpServers")},
		"codex": {
			local:    codexEntry,
			remote:   codexRemote,
			settings: map[string]string{"MCP_MAX_OUTPUT": strconv.Itoa(codexOutput)},
		},
		"cursor":     {local: entryUnder("mcpServers"), remote: remoteUnder("mcpServers", "")},
		"gemini":     {local: entryUnder("mcpServers"), remote: remoteUnder("mcpServers", "http")},
		"llama-cpp":  {local: llamaEntry, settings: forSmallModels},
		"lm-studio":  {local: entryUnder("mcpServers"), remote: remoteUnder("mcpServers", ""), settings: forSmallModels},
		"localai":    {local: localAIEntry, remote: localAIRemote, settings: forSmallModels},
		"open-webui": {remote: openWebUIRemote, settings: forSmallModels},
		"opencode":   {local: opencodeEntry, remote: remoteUnder("mcp", "remote")},
		"vscode":     {local: vscodeEntry, remote: remoteUnder("servers", "http")},
		"zed":        {local: entryUnder("context_servers"), remote: remoteUnder("context_servers", "")},
	}
}

func clientNames() []string { return slices.Sorted(maps.Keys(clients())) }

// RemoteEntries returns, for each client that takes a URL, its entry for a server there.
func RemoteEntries(name, url string) map[string]string {
	entries := map[string]string{}
	for clientName, c := range clients() {
		if c.remote != nil {
			entries[clientName] = c.remote(name, url)
		}
	}
	return entries
}

// entryUnder writes the JSON that most clients read. They differ in the key at the top.
func entryUnder(key string) func(string, launch) string {
	return func(name string, l launch) string { return indented(object{key: object{name: l}}) }
}

// remoteUnder does the same for a URL. kind is the entry's type, for the clients that want one.
func remoteUnder(key, kind string) func(string, string) string {
	return func(name, url string) string {
		entry := object{"url": url, "headers": object{"Authorization": bearer}}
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
func openWebUIRemote(name, url string) string {
	return indented([]object{{
		"type": "mcp", "url": url, "path": "", "auth_type": "bearer", "key": tokenPlaceholder,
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

func localAIRemote(name, url string) string {
	return localAIBlock(name, "remote", object{"url": url, "token": tokenPlaceholder})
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

func codexRemote(name, url string) string {
	return fmt.Sprintf("# Start the server with MCP_MAX_OUTPUT=%d, as Codex cuts the middle out of a longer result.\n"+
		"[mcp_servers.%s]\nurl = %shttp_headers = { Authorization = %q }\n", codexOutput, name, indented(url), bearer)
}

func claudeCodeEntry(name string, l launch) string {
	// The name comes first, because -e takes every word up to the next flag.
	words := []string{"claude", "mcp", "add", name}
	for _, key := range slices.Sorted(maps.Keys(l.Env)) {
		words = append(words, "-e", key+"="+l.Env[key])
	}
	return commandLine(slices.Concat(words, []string{"--", l.Command}, l.Args)...)
}

func claudeCodeRemote(name, url string) string {
	return commandLine("claude", "mcp", "add", "--transport", "http", name, url, "--header", "Authorization: "+bearer)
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
