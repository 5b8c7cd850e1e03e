// Sub-agent is an MCP server that hands work to another model.
package main

import (
	"fmt"
	"time"

	"github.com/mcps/mcps/sub-agent/internal/toolbox"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
	"github.com/mcps/mcps/sub-agent/internal/chat"
	"github.com/mcps/mcps/sub-agent/internal/loop"
	"github.com/mcps/mcps/sub-agent/internal/task"
)

type config struct {
	Chat       chat.Config
	TTL        time.Duration `env:"TTL,SUB_AGENT_TTL" default:"1h" min:"0.001" help:"How long a result is kept after its task ends."`
	Background bool          `env:"SUB_AGENT_BACKGROUND_DEFAULT" help:"Run in the background unless a call says otherwise."`
	MaxTasks   int           `env:"SUB_AGENT_MAX_TASKS" default:"4" min:"1" max:"200" help:"The most tasks at once. Further ones queue."`
	System     string        `env:"SUB_AGENT_SYSTEM_PROMPT" help:"Instructions for every task. A call's own come after them."`
	MaxTokens  int           `env:"SUB_AGENT_MAX_TOKENS" min:"0" help:"The token limit of a reply, unless a call gives one."`
	Servers    settings.Path `env:"SUB_AGENT_MCP_CONFIG" help:"An mcpServers file, whose tools and resources the model may use."`
	MaxRounds  int           `env:"SUB_AGENT_MAX_ROUNDS" default:"20" min:"1" max:"1000" help:"The most rounds of tool calls in a task."`
	Context    int           `env:"SUB_AGENT_CONTEXT_TOKENS" min:"0" help:"The size of the model's context. Set it for Ollama, which drops the task when that is full."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "sub-agent",
		Summary: "Hands a task to another language model, which can have tools of its own.",
		Setup:   setup,
		Trial:   []string{"sub_agent_list"},
	}
}

type agent struct {
	config
	client *chat.Client
	pool   *proxy.Pool
	tasks  *task.Table
	room   int
}

func setup(c config, env serve.Env) (serve.App, error) {
	specs, err := readServers(c.Servers, env.Environ)
	if err != nil {
		return serve.App{}, fmt.Errorf("SUB_AGENT_MCP_CONFIG: %w", err)
	}
	a := &agent{config: c, client: chat.New(c.Chat), room: env.Limit.Room()}
	a.pool = proxy.NewPool(
		specs,
		proxy.Options{
			Environ: env.Environ, Log: env.Log, Limit: env.Limit, Version: env.Version, Secrets: env.Secrets, Toolset: env.Common.Toolset,
		},
	)
	work := &loop.Loop{Client: a.client, MaxRounds: c.MaxRounds, ContextTokens: c.Context}
	if len(specs) > 0 {
		work.Toolbox = &toolbox.Toolbox{Pool: a.pool, Handle: env.Handler(), Limit: env.Limit}
	}
	a.tasks = task.NewTable(work, c.MaxTasks, c.TTL, env.Log)
	return serve.App{
		Tools:  append([]tool.Tool{a.sendTool()}, a.taskTools()...),
		Checks: append([]serve.Check{{Name: "model", Run: a.checkModel}}, a.pool.Checks()...),
		Jobs:   a.tasks,
		Close: func() error {
			a.tasks.Close()
			return a.pool.Close()
		},
	}, nil
}

func readServers(path settings.Path, environ settings.Environ) ([]proxyconfig.Spec, error) {
	if path == "" {
		return nil, nil
	}
	file, err := proxyconfig.ReadFile(string(path), environ)
	if err != nil {
		return nil, err
	}
	return file.Servers(nil, nil)
}
