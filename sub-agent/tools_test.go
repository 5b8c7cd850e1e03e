package main

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func withServers(t *testing.T, servers object) string {
	t.Helper()
	content, err := json.Marshal(object{"mcpServers": servers})
	servetest.Must(t, err)
	return "SUB_AGENT_MCP_CONFIG=" + servetest.Folder(t, servetest.Files{"servers.json": string(content)}) + "/servers.json"
}

func TestTheModelAnswersFromOurFilesystemServer(t *testing.T) {
	project := servetest.Folder(t, servetest.Files{"docs/setup.md": "The port is 4711.\n"})
	servers := withServers(t, object{
		"files": object{"type": "stdio", "command": servetest.Build(t, "filesystem"), "cwd": project, "timeout": 60},
		"dead":  object{"command": filepath.Join(project, "missing"), "maxRetries": 0},
	})
	// It stumbles twice, and each time needs what it is told.
	c, _ := start(t, func(r request) object {
		switch last := r.last(); {
		case strings.Contains(last, "Which port"):
			return calls("grep", `{"pat":"port"}`)
		case strings.Contains(last, "use one of: files_grep"):
			return calls("files_grep", `{"pat":`)
		case strings.Contains(last, "not valid JSON"):
			return calls("files_grep", object{"pattern": "port"})
		default:
			return says(servetest.Decode[struct{ Matches []string }](t, last).Matches[0])
		}
	}, servers)
	got := send(c, object{"message": "Which port do we use?"})
	servetest.Equal(t, []any{got.Status, got.Result, len(got.Steps), got.Usage.Total},
		[]any{"completed", "docs/setup.md:1:The port is 4711.", 3, 48})
	servetest.Equal(t, got.Steps[2], `files_grep {"pattern":"port"}`)
	servetest.Contains(t, got.Note, "the server dead is given up")
}

func TestRoundsAndRetriesAreBounded(t *testing.T) {
	c, fake := start(t, func(r request) object {
		if len(r.Tools) == 0 && strings.Contains(r.last(), "Answer now") {
			return says("so far")
		}
		return calls("think_think", strings.ReplaceAll(r.Messages[0].Content, "#", strconv.Itoa(len(r.Messages))))
	}, withServers(t, object{"think": object{"command": servetest.Build(t, "think")}}), "SUB_AGENT_MAX_ROUNDS=6")
	c.Fail("sub_agent_send", object{"message": `{"wrong":1}`}, "failed 4 rounds in a row", `"message" is required`)
	servetest.Equal(t, len(fake.Requests("POST")), 4)
	got := send(c, object{"message": `{"message":"on and on #"}`})
	servetest.Equal(t, []any{got.Status, got.Result, len(got.Steps)}, []any{"incomplete", "so far", 6})
}

func TestTheModelReadsResources(t *testing.T) {
	everything := servetest.NodeModule(t, "gateway", "@modelcontextprotocol/server-everything/dist/index.js")
	c, _ := start(t, func(r request) object {
		switch len(r.Messages) {
		case 1:
			return calls("list_resources", "")
		case 3:
			first := servetest.Decode[struct{ Resources []object }](t, r.last()).Resources[0]
			return calls("read_resource", object{"server": first["server"], "uri": first["uri"]})
		case 5:
			return calls("all_get-tiny-image", "{}")
		}
		return says(r.Messages[4].Content[:13] + r.last())
	}, withServers(t, object{"all": object{"command": "node", "args": []string{everything}}}))
	servetest.Contains(t, send(c, object{"message": "Look around."}).Result, `{"content":"#`, "a picture (image/png)")
}
