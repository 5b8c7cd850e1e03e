package repotest

import (
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// checkLocalAICompose starts the gateway with the settings in the Compose file, and calls it as the model's entry there says.
func checkLocalAICompose(t *testing.T, bin string) {
	file, err := filepath.Abs(root + "/gateway/deploy/localai/compose.yaml")
	servetest.Must(t, err)
	folder := t.TempDir()
	rendered := output(t, servetest.Environ(t, "MODEL=m.gguf", "FOLDER="+folder, "GATEWAY_TOKEN=a-long-and-random-text"),
		servetest.Installed(t, "checkers", "bin/docker-compose"), "--file", file, "config", "--format", "json")
	project := servetest.Decode[struct {
		Services map[string]struct{ Environment map[string]string }
		Configs  map[string]struct{ Content string }
	}](t, rendered)
	var model struct{ MCP struct{ Remote string } }
	servetest.Must(t, yaml.Unmarshal([]byte(project.Configs["model"].Content), &model))
	remote := servetest.Decode[struct {
		MCPServers map[string]struct{ URL, Token string }
	}](t, model.MCP.Remote).MCPServers["gateway"]
	address, err := url.Parse(remote.URL)
	servetest.Must(t, err)
	settings := project.Services[address.Hostname()].Environment
	servetest.Equal(t, settings["MCP_HTTP_ADDR"], "0.0.0.0:"+address.Port())

	tools := servetest.Folder(t, servetest.Files{"a.yaml": strings.ReplaceAll(project.Configs["tools"].Content, "/workspace", folder)})
	listening := net.JoinHostPort("127.0.0.1", servetest.FreePort(t))
	cmd := exec.Command(filepath.Join(bin, "mcp-gateway"), "--config", filepath.Join(tools, "a.yaml"), "--http", listening)
	cmd.Env = servetest.Environ(t)
	for name, value := range settings {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	servetest.Contains(t, output(t, cmd.Env, cmd.Path, "config", "localai"), remote.URL)
	servetest.Launch(t, cmd).Await("/mcp")

	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+listening+address.Path, strings.NewReader(hello))
	servetest.Must(t, err)
	request.Host = address.Host
	request.Header.Set("Authorization", "Bearer "+remote.Token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	reply, err := http.DefaultClient.Do(request)
	servetest.Must(t, err)
	defer reply.Body.Close()
	servetest.Equal(t, reply.StatusCode, http.StatusOK)
}
