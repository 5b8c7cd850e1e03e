package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const inEffect = "servers:\n  a:\n    command: x\n    exclude:\n      - write\n  b:\nkeys:\n  k: {token: t}\n"

func parse(t *testing.T, content string) *config.File {
	t.Helper()
	file, err := config.Parse("f", []byte(content), nil, redact.New())
	servetest.Must(t, err)
	return file
}

func TestAMistakeStopsOnlyWhatItsEditMayLimit(t *testing.T) {
	for _, c := range []struct {
		old, edited string
		want        config.Doubt
	}{
		{"command: x", "comand: x", config.Doubt{}},
		{"  b:\n", "  b:\n  c: [\n", config.Doubt{}},
		{"command: x", "command: x\n    cnofirm: [a]", config.Doubt{Servers: []string{"a"}}},
		{"token: t", "token: t, raedonly: yes", config.Doubt{Keys: []string{"k"}}},
		{"keys:", "read_only: true\nkeys:", config.Doubt{All: true}},
		{"- write", "- write\n     - delete", config.Doubt{All: true}},
	} {
		servetest.Equal(t, parse(t, inEffect).DoubtOver([]byte(strings.Replace(inEffect, c.old, c.edited, 1))), c.want)
	}
}

func TestAKeysBlankVariableIsAMissingOne(t *testing.T) {
	entry := parse(t, `servers: {a: {per_key: true, env: {ROOTS: "${key:ROOT}/x", ROOM: "${key:ROOM:-hall}"}}}`).Servers[0]
	_, err := entry.ForKey("k", map[string]string{"ROOT": " "})
	servetest.Contains(t, fmt.Sprint(err), "needs ROOT in the env of the key k")
	own, err := entry.ForKey("k", map[string]string{"ROOT": "/k", "ROOM": ""})
	servetest.Must(t, err)
	servetest.Equal(t, own.Env, map[string]string{"ROOTS": "/k/x", "ROOM": "hall"})
}
