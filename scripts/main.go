// Scripts is an MCP server that offers a user's own scripts and programs as tools.
package main

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/scripts/internal/catalog"
)

type config struct {
	Entries string        `env:"SCRIPTS" help:"A JSON list of entries, each a script or a command."`
	File    settings.Path `env:"SCRIPTS_FILE" help:"A JSON or YAML file with such a list."`
	Dir     settings.Path `env:"SCRIPTS_DIR,MCPD_SCRIPT_ROOT_DIRECTORY" help:"A folder of self-describing executables. Each is run with --help."`
	Timeout time.Duration `env:"SCRIPTS_TIMEOUT" default:"30" min:"0.001" help:"How long a script may run unless its entry says otherwise."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{Name: "scripts", Summary: "Turns your own scripts and programs into tools.", Setup: setup}
}

type scripts struct {
	config
	env      serve.Env
	environ  settings.Environ // of every script
	runner   proc.Runner
	list     catalog.List
	folder   *catalog.Folder // nil without SCRIPTS_DIR
	watching sync.WaitGroup
}

func setup(c config, env serve.Env) (serve.App, error) {
	env.Secrets.Add(redact.InEnvironment(env.Environ.ForChild("SCRIPTS"))...)
	// SCRIPTS holds the variables of every entry, which are no business of the others.
	s := &scripts{config: c, env: env, environ: env.Environ.ForChild("SCRIPTS"), list: catalog.List{Environ: env.Environ}}
	if err := s.readEntries(); err != nil {
		return serve.App{}, err
	}
	app := serve.App{Tools: s.entryTools(), Checks: s.entryChecks(), Close: s.close}
	if c.Dir != "" {
		root, err := filepath.Abs(string(c.Dir))
		if err != nil {
			return serve.App{}, fmt.Errorf("SCRIPTS_DIR: %w", err)
		}
		s.environ = append(s.environ, "MCPD_CONFIG_COMMANDS_ROOT_DIRECTORY="+root)
		s.folder = &catalog.Folder{Root: root, Env: s.environ, Runner: &s.runner}
		found, _, err := s.folder.Scan(context.Background())
		first := s.newOffer(found, err)
		app.Tools = first.tools
		app.Checks = append(app.Checks, first.checks...)
		app.Protocol.Capabilities = &mcp.ServerCapabilities{
			Tools:     &mcp.ToolCapabilities{ListChanged: true},
			Resources: &mcp.ResourceCapabilities{ListChanged: true},
		}
		app.Start = func(ctx context.Context, host *serve.Host) error {
			s.publishStates(host, nil, first.scripts)
			s.watching.Go(background.Safe(func() { s.watch(ctx, host, first) }))
			return nil
		}
	}
	s.warn(app.Checks)
	return app, nil
}

func (s *scripts) readEntries() error {
	if s.Entries != "" {
		if err := s.list.AddText("SCRIPTS", s.Entries); err != nil {
			return err
		}
	}
	if s.File != "" {
		if err := s.list.AddFile(string(s.File)); err != nil {
			return fmt.Errorf("SCRIPTS_FILE: %w", err)
		}
	}
	return nil
}

func (s *scripts) entryTools() []tool.Tool {
	var tools []tool.Tool
	for _, script := range s.list.Scripts {
		tools = append(tools, s.entryTool(script))
	}
	return tools
}

func (s *scripts) close() error {
	s.watching.Wait()
	return s.runner.Close()
}
