// Memory is an MCP server that keeps notes between conversations, and finds them again.
package main

import (
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/search/model/modelcmd"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/memory/internal/store"
)

type config struct {
	Folder     settings.Path   `env:"MEMORY_INDEX_PATH" mount:"writable" is:"store" help:"The store's folder. By default memory.bleve in /data if that is usable, or else in ~/.local/share/mcps."`
	Database   settings.Secret `env:"MEMORY_DATABASE_URL" help:"Keep the notes in PostgreSQL, as in postgres://user:password@host/database. The folder then holds only indexes."`
	Agent      string          `env:"MEMORY_AGENT_NAME" help:"The name to record on the notes that this process writes."`
	Namespace  string          `env:"MEMORY_NAMESPACE" help:"Keep to the memories of this project, apart from all others in the store."`
	Model      model.Settings
	Embeddings embed.Settings `prefix:"MEMORY_"`
	AddName    string         `env:"MEMORY_ADD_TOOL_NAME" help:"Another name for add_memory."`
	SearchName string         `env:"MEMORY_SEARCH_TOOL_NAME" help:"Another name for search_memory."`
	ListName   string         `env:"MEMORY_LIST_TOOL_NAME" help:"Another name for list_memory."`
	GetName    string         `env:"MEMORY_GET_TOOL_NAME" help:"Another name for get_memory."`
	UpdateName string         `env:"MEMORY_UPDATE_TOOL_NAME" help:"Another name for update_memory."`
	RemoveName string         `env:"MEMORY_REMOVE_TOOL_NAME" help:"Another name for remove_memory."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "memory",
		Summary: "Keeps notes between conversations, and finds them by their words or their meaning.",
		Setup:   setup,
		Commands: []serve.Command[config]{
			{
				Name: "export",
				Args: "[--all] [FILE]",
				Help: "Write the memories as JSON Lines; with --all, those of every namespace.",
				Run:  export,
			},
			{Name: "import", Args: "[FILE]", Help: "Add the memories of an export, a store's folder or server-memory's file.", Run: importFile},
			{Name: "compact", Help: "Erase the text of removed and overwritten memories from the store.", Run: compact},
			modelcmd.Pull(model.EmbedsAndReranks, func(c config) model.Settings { return c.Model }),
		},
		Trial: []string{"list_memory"},
	}
}

func (c config) open(env serve.Env) *store.Store {
	embedder := c.Model.Embedder(c.endpoint(), model.AllTokens, env.Environ)
	return store.New(store.Options{
		Folder:    datadir.Path(c.Folder, "memory.bleve", env.Environ),
		Database:  c.Database,
		Namespace: strings.TrimSpace(c.Namespace),
		Agent:     strings.TrimSpace(c.Agent),
		Embedder:  embedder,
		Reranker:  c.Model.Reranker(embedder, env.Environ),
		Log:       env.Log,
	})
}

func (c config) storeLost(env serve.Env) error {
	if c.Database != "" {
		return nil
	}
	folder := datadir.Path(c.Folder, "memory.bleve", env.Environ)
	return env.Container.CheckStore(folder, filepath.Dir(folder))
}

func (c config) endpoint() *embed.Client { return embed.New(c.Embeddings, "MEMORY_") }

type handlers struct {
	store *store.Store
	limit clip.Limit
}

func setup(c config, env serve.Env) (serve.App, error) {
	h := handlers{c.open(env), env.Limit}
	var (
		add    = tool.Spec{Name: "add_memory", Description: "Save a note to remember in later conversations.", Effect: tool.Adds}
		search = tool.Spec{Name: "search_memory", Description: "Find saved notes, best match first.", Effect: tool.Reads}
		list   = tool.Spec{Name: "list_memory", Description: "List saved notes, oldest first.", Effect: tool.Reads}
		get    = tool.Spec{Name: "get_memory", Description: "Read one saved note.", Effect: tool.Reads}
		update = tool.Spec{Name: "update_memory", Description: "Change a saved note. What you leave out stays as it is.", Idempotent: true}
		remove = tool.Spec{Name: "remove_memory", Description: "Delete a saved note."}
	)
	app := serve.App{
		Tools: []tool.Tool{
			tool.New(add, h.add).Renamed(c.AddName),
			tool.New(search, h.search).Renamed(c.SearchName),
			tool.New(list, h.list).Renamed(c.ListName),
			tool.New(get, h.get).Renamed(c.GetName),
			tool.New(update, h.update).Renamed(c.UpdateName),
			tool.New(remove, h.remove).Renamed(c.RemoveName),
		},
		Simple:    h.simpleTools,
		Checks:    []serve.Check{{Name: "store", Run: h.store.Describe}},
		Close:     h.store.Close,
		StoreLost: c.storeLost(env),
	}
	if endpoint := c.endpoint(); endpoint != nil {
		app.Checks = append(app.Checks, serve.Check{Name: "embeddings", Run: endpoint.Describe})
	} else {
		app.Checks = append(app.Checks, modelcmd.Check(c.Model, model.EmbedsAndReranks, env))
	}
	return app, nil
}
