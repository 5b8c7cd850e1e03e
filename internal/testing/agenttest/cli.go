package agenttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// Real returns the path of the real claude or opencode.
func Real(tb testing.TB, name string) string {
	tb.Helper()
	return servetest.NodeModule(tb, "agents", filepath.Join(".bin", name))
}

// Env returns the variables that point both CLIs at the model and nowhere else.
// The model is also their proxy, so that any other request ends there.
func (m *Model) Env() []string {
	return []string{
		"HTTPS_PROXY=" + m.URL, "HTTP_PROXY=" + m.URL, "NO_PROXY=127.0.0.1,localhost", "npm_config_offline=true",

		"ANTHROPIC_BASE_URL=" + m.URL, "ANTHROPIC_API_KEY=dummy", "ENABLE_TOOL_SEARCH=false",
		"DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",

		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_PURE=1",
		"OPENCODE_CONFIG_CONTENT=" + encode(object{
			"autoupdate": false, "enabled_providers": []string{"mock"}, "model": "mock/m",
			"provider": object{"mock": object{
				"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": m.URL + "/v1", "apiKey": "dummy"},
				"models": object{"m": object{}, "other": object{}},
			}},
		}),
	}
}

// Stub returns the path of a shell script that refuses any argument but those
// that match the given patterns, and then runs body.
func Stub(tb testing.TB, body string, accepted ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "cli")
	servetest.Must(tb, os.WriteFile(path, []byte(`#!/bin/sh
for arg; do
  case $arg in
    --version) echo 1.0; exit;;
    `+strings.Join(accepted, "|")+`) ;;
    *) echo "unknown option $arg" >&2; exit 1;;
  esac
done
`+body+"\n"), 0o700))
	return path
}

// Soak is what a soak of either server may send.
func Soak() servetest.Samples {
	return servetest.Samples{
		Likely: servetest.Values{"message": {"hello", "--help"}, "directory": {"."}, "allowed_tools": {"Read"}},
		Only:   servetest.Values{"wait": {0, 0.05, -1}, "worktree": {false}},
	}
}
