// Todo is an MCP server for a list of work that several agents share.
package main

import (
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/store/storecmd"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/todo/internal/plan"
)

type config struct {
	File       settings.Path   `env:"TODO_FILE_PATH" is:"store" help:"The list. By default todos.json in /data if that is usable, or else in ~/.local/share/mcps."`
	Database   settings.Secret `env:"TODO_DATABASE_URL" mount:"no-store" help:"Keep the list in PostgreSQL instead, as in postgres://user:password@host/database."`
	Admin      bool            `env:"TODO_ADMIN_MODE" is:"strict" help:"Offer the tools that add, remove, edit and assign items."`
	WorkersAdd bool            `env:"TODO_WORKERS_CAN_ADD" default:"true" is:"strict" help:"Offer add_discovered_todo, which needs no admin."`
	Agent      string          `env:"TODO_AGENT_NAME" help:"The only agent that this process may act as."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "todo",
		Summary: "A list of tasks with dependencies, which a team of agents shares and claims from.",
		Setup:   setup,
		Commands: []serve.Command[config]{
			{Name: "board", Args: "[--mermaid]", Help: "Print the list, or its graph as Mermaid.", Run: board},
			storecmd.Import("items", "todos.json", config.open, config.storeLost),
		},
		Trial: []string{"get_todo_status"},
	}
}

func (c config) open(env serve.Env) *plan.Plan {
	if c.Database != "" {
		return plan.InPostgres("TODO_DATABASE_URL", c.Database)
	}
	return plan.InFile(datadir.Path(c.File, "todos.json", env.Environ))
}

func (c config) storeLost(env serve.Env) error {
	if c.Database != "" {
		return nil
	}
	file := datadir.Path(c.File, "todos.json", env.Environ)
	return env.Container.CheckStore(file, filepath.Dir(file))
}

type handlers struct {
	plan  *plan.Plan
	admin bool
	agent string
	limit clip.Limit
}

func setup(c config, env serve.Env) (serve.App, error) {
	h := handlers{plan: c.open(env), admin: c.Admin, agent: strings.TrimSpace(c.Agent), limit: env.Limit}
	tools := append(h.readTools(), h.workTools()...)
	if c.WorkersAdd {
		tools = append(tools, h.discoverTool())
	}
	h.fixAgent(tools)
	if c.Admin {
		tools = append(tools, h.adminTools()...)
	}
	return serve.App{
		Tools: h.withTitles(tools), Simple: h.simpleTools, StoreLost: c.storeLost(env),
		Checks: []serve.Check{{Name: "store", Run: h.plan.Describe}}, Close: h.plan.Close,
	}, nil
}
