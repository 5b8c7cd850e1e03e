package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/sub-agent/internal/chat"
	"github.com/mcps/mcps/sub-agent/internal/loop"
)

// example is a turn for a model to imitate. The test's own is too weak to begin a call unless it has seen some;
// once it has begun one, llama.cpp's grammar holds it to the tool's schema.
func example(file, word string) []chat.Message {
	call := chat.Call{ID: file, Type: "function", Function: chat.Function{Name: "read", Arguments: fmt.Sprintf(`{"path":%q}`, file)}}
	return []chat.Message{
		{Role: "user", Content: "Read " + file},
		{Role: "assistant", ToolCalls: []chat.Call{call}},
		{Role: "tool", ToolCallID: file, Content: "1| " + word},
		{Role: "assistant", Content: "It says " + word + "."},
	}
}

func TestACallFromLlamaServerRunsAndItsResultGoesBack(t *testing.T) {
	program := servetest.Installed(t, "llama", "bin/llama-server")
	model := servetest.Installed(t, "gguf", "SmolLM2-135M-Instruct-Q4_0.gguf")
	environ := withServers(t, "filesystem")
	port := servetest.FreePort(t)
	url := "http://127.0.0.1:" + port + "/v1"
	stop, err := startServer(t.Context(), proc.Command{Env: environ, Args: []string{
		program, "--model", model, "--host", "127.0.0.1", "--port", port, "--ctx-size", "8192",
		"--parallel", "1", "--jinja", "--reasoning", "off",
	}}, url+"/health")
	servetest.Must(t, err)
	defer stop()
	var config chat.Config
	_, err = settings.Load(&config, settings.Environ{"OPENAI_BASE_URL=" + url})
	servetest.Must(t, err)

	w, err := newWorld(t.Context(), &suite{Files: map[string]string{"d.txt": "plum\n"}}, environ)
	servetest.Must(t, err)
	defer w.close()
	e := examiner{options: options{servers: folder + "/servers/ours.yaml", format: "text"}, environ: environ}
	toolbox, err := e.connect(t.Context(), "filesystem", w)
	servetest.Must(t, err)
	defer toolbox.Pool.Close()

	request := chat.Request{MaxTokens: 60, Temperature: new(0.0), Messages: slices.Concat(
		example("a.txt", "apple"), example("b.txt", "cherry"), example("c.txt", "lemon"),
		[]chat.Message{{Role: "user", Content: "Read d.txt"}},
	)}
	agent := loop.Loop{Client: chat.New(config), Toolbox: toolbox, MaxRounds: 2}
	work, err := agent.Run(t.Context(), request, func(loop.Work) {})
	servetest.Must(t, err)
	servetest.Equal(t, work.Steps, []string{`read {"path": "d.txt"}`})
	servetest.Contains(t, work.Answer, "plum")
}
