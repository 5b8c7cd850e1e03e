package serve

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

type object = map[string]any

// clients maps each client's name to the writer of its entry.
func clients() map[string]func(name string, l launch) string {
	return map[string]func(string, launch) string{
		"claude-code":    claudeCodeEntry,
		"claude-desktop": mcpServersEntry,
		"cursor":         mcpServersEntry,
		"localai":        localAIEntry,
		"opencode":       opencodeEntry,
		"vscode":         vscodeEntry,
	}
}

func clientNames() []string { return slices.Sorted(maps.Keys(clients())) }

func mcpServersEntry(name string, l launch) string {
	return indented(object{"mcpServers": object{name: l}})
}

func vscodeEntry(name string, l launch) string {
	l.Type = "stdio"
	return indented(object{"servers": object{name: l}})
}

func opencodeEntry(name string, l launch) string {
	return indented(object{"mcp": object{name: object{
		"type": "local", "command": append([]string{l.Command}, l.Args...), "environment": l.Env,
	}}})
}

func localAIEntry(name string, l launch) string {
	return localAIBlock("stdio", mcpServersEntry(name, l))
}

func localAIBlock(key, servers string) string {
	var entry strings.Builder
	entry.WriteString("mcp:\n  " + key + ": |\n")
	for line := range strings.Lines(servers) {
		entry.WriteString("    " + line)
	}
	return entry.String()
}

func claudeCodeEntry(name string, l launch) string {
	// The name comes first, because -e takes every word up to the next flag.
	words := []string{"claude", "mcp", "add", name}
	for _, key := range slices.Sorted(maps.Keys(l.Env)) {
		words = append(words, "-e", key+"="+l.Env[key])
	}
	words = slices.Concat(words, []string{"--", l.Command}, l.Args)
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ") + "\n"
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,@"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func indented(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // maps of strings always encode
	return out.String()
}
