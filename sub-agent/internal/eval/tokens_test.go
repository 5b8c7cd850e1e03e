package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkResultTokens counts the tokens of a coding task's results in each format, with the default model's tokenizer.
//
// The calls are those that a large model made to have Scan in google/uuid take a [16]byte.
func BenchmarkResultTokens(b *testing.B) {
	b.Chdir(servetest.Root(b))
	tokenizer := servetest.Installed(b, "llama", "bin/llama-tokenize")
	model, err := modelFile(b.Context(), defaultModel, os.Environ())
	servetest.Must(b, err)
	count := func(text string) float64 {
		cmd := exec.CommandContext(b.Context(), tokenizer, "--model", model, "--stdin", "--ids", "--no-escape", "--log-disable")
		cmd.Stdin = strings.NewReader(text)
		ids, err := cmd.Output()
		servetest.Must(b, err)
		return float64(len(servetest.Decode[[]int](b, string(ids))))
	}
	asJSON := replay(b, "json")
	asText := replay(b, "text")
	var jsonTokens, textTokens float64
	for tool := range asJSON {
		inJSON, inText := count(asJSON[tool]), count(asText[tool])
		b.Logf("%s: %v as JSON, %v as text", tool, inJSON, inText)
		jsonTokens += inJSON
		textTokens += inText
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(jsonTokens, "json-tokens")
	b.ReportMetric(textTokens, "text-tokens")
	b.ReportMetric(100*(1-textTokens/jsonTokens), "%fewer")
}

// replay makes the recorded calls in a fresh copy of the project, and returns all of each tool's results.
func replay(b *testing.B, format string) map[string]string {
	source, err := exec.CommandContext(b.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/google/uuid").Output()
	servetest.Must(b, err)
	project := b.TempDir()
	servetest.Must(b, os.CopyFS(project, os.DirFS(strings.TrimSpace(string(source)))))
	start := func(server string) *servetest.Client {
		cmd := exec.CommandContext(b.Context(), servetest.Build(b, server))
		cmd.Dir = project
		cmd.Env = append(os.Environ(), "MCP_RESULT_FORMAT="+format, "SHELL_TIMEOUT=600")
		return servetest.Spawn(b, cmd)
	}
	filesystem, shell := start("filesystem"), start("shell")
	results := map[string]string{}
	for line := range strings.Lines(servetest.Read(b, folder, "testdata", "coding.jsonl")) {
		var call step
		servetest.Must(b, json.Unmarshal([]byte(line), &call))
		client := filesystem
		if call.Tool == "execute_command" {
			client = shell
		}
		results[call.Tool] += client.OK(call.Tool, call.Args) + "\n"
	}
	return results
}
