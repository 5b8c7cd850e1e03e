package clients

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const localAIAdvice = `# LocalAI gives the model these tools only on /v1/mcp/chat/completions,
# or when a request has "metadata": {"mcp_servers": %q}.
# It passes only the text of a result to the model, never an image.
`

// PrintLocal returns the text that a person pastes, or runs, to have the client start a server.
func (c Client) PrintLocal(server string, l Launch) string {
	if c.Name != "claude-code" {
		return c.print(server, c.local(l), false)
	}
	// The name comes first, because -e takes every word up to the next flag.
	words := []string{"claude", "mcp", "add", server}
	for _, key := range slices.Sorted(maps.Keys(l.Env)) {
		words = append(words, "-e", key+"="+l.Env[key])
	}
	return commandLine(slices.Concat(words, []string{"--", l.Command}, l.Args)...)
}

// PrintRemote is PrintLocal for a server at a URL.
func (c Client) PrintRemote(server, url, token string) string {
	switch c.Name {
	case "claude-code":
		return commandLine("claude", "mcp", "add", "--transport", "http", server, url, "--header", "Authorization: Bearer "+token)
	case "open-webui":
		// The token is a static one, as OAuth would need Open WebUI on HTTPS.
		value, _ := json.MarshalIndent([]object{{
			"type": "mcp", "url": url, "path": "", "auth_type": "bearer", "key": token,
			"config": object{"enable": true}, "info": object{"id": server, "name": server},
		}}, "", "  ") // maps of strings always encode
		return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(value)) + "\n"
	case "codex":
		const advice = "# Start the server with MCP_MAX_OUTPUT=%d, as Codex cuts the middle out of a longer result.\n"
		return fmt.Sprintf(advice, codexOutput) + c.print(server, c.remote(url, token), true)
	}
	return c.print(server, c.remote(url, token), true)
}

// print returns a file that holds only this entry.
func (c Client) print(server string, entry any, isRemote bool) string {
	var advice string
	if c.Name == "localai" {
		advice = fmt.Sprintf(localAIAdvice, server)
	}
	format, path := c.layout(server, isRemote)
	text, err := format.Put(nil, path, entry)
	if err != nil {
		return "This entry cannot be written: a setting has a character that the client's file cannot hold.\n"
	}
	return advice + string(text)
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
