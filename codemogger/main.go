// Codemogger is an MCP server that finds the definitions in a codebase from a name or a question.
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/index"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/search/model/modelcmd"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/text/clip"
)

type config struct {
	DB         settings.Path `env:"CODEMOGGER_DB" flag:"db" is:"store" help:"Where the index goes. By default each working directory has its own, in /data if that is usable, or else in ~/.local/share/mcps."`
	Model      model.Settings
	Embeddings embed.Settings `prefix:"CODEMOGGER_"`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:     "codemogger",
		Summary:  "Finds the functions and types in a codebase from a name or a question.",
		Setup:    setup,
		Commands: []serve.Command[config]{modelcmd.Pull(model.Embeds, func(c config) model.Settings { return c.Model })},
		Docker:   serve.Docker{Project: serve.ReadsProject},
		Trial:    []string{"codemogger_outline", "path=."},
	}
}

type handlers struct {
	index   *index.Index
	limit   clip.Limit
	environ settings.Environ
	workDir string
}

func setup(c config, env serve.Env) (serve.App, error) {
	h := handlers{limit: env.Limit, environ: env.Environ}
	h.workDir, _ = h.realPath(".") // without one, only absolute paths work
	endpoint := embed.New(c.Embeddings, "CODEMOGGER_")
	h.index = index.New(c.folder(h.workDir, env.Environ), c.Model.Embedder(endpoint, index.EmbeddedTokens, env.Environ))
	h.index.Protected = env.Protected
	app := serve.App{Close: h.index.Close, Simple: simpleTools, Tools: []tool.Tool{
		tool.New(tool.Spec{
			Name:        "codemogger_search",
			Description: "Find definitions in the code, by name or by what they do.",
			Effect:      tool.Reads,
		}, h.search),
		tool.New(tool.Spec{
			Name:        "codemogger_index",
			Description: "Index a directory of code for search.",
			Effect:      tool.Adds,
			Idempotent:  true,
		}, h.indexDirectory),
		tool.New(tool.Spec{
			Name:        "codemogger_reindex",
			Description: "Update the index after many changes.",
			Effect:      tool.Adds,
			Idempotent:  true,
		}, h.reindex),
		tool.New(tool.Spec{
			Name:        "codemogger_outline",
			Description: "List a file's definitions, or a folder's most used ones.",
			Effect:      tool.Reads,
		}, h.outline),
		tool.New(tool.Spec{
			Name:        "codemogger_references",
			Description: "List the uses of a name in the code.",
			Effect:      tool.Reads,
		}, h.references),
	}, Checks: []serve.Check{
		{Name: "index", Run: h.index.Describe},
		{Name: "parsers", Run: func(context.Context) (string, error) { return chunk.Parsers, nil }},
	}}
	if endpoint != nil {
		app.Checks = append(app.Checks, serve.Check{Name: "embeddings", Run: endpoint.Describe})
	} else {
		app.Checks = append(app.Checks, modelcmd.Check(c.Model, model.Embeds, env))
	}
	return app, nil
}

// folder returns a folder that is the index's alone: inside the one that was given, or beside a database file.
func (c config) folder(workDir string, environ settings.Environ) string {
	given := datadir.Path(c.DB, "codemogger", environ)
	if c.DB == "" {
		sum := sha256.Sum256([]byte(workDir))
		return filepath.Join(given, fmt.Sprintf("%x.bleve", sum[:8]))
	}
	if info, err := os.Stat(given); err == nil && !info.IsDir() || err != nil && filepath.Ext(given) == ".db" {
		return given + ".bleve"
	}
	return filepath.Join(given, "codemogger.bleve")
}

func (h handlers) realPath(path string) (string, error) {
	whole, err := filepath.Abs(h.environ.ExpandHome(path))
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(whole)
}
