// Filesystem is an MCP server that reads, searches and edits files.
package main

import (
	"context"
	"os"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
)

type config struct {
	Roots []settings.Path `env:"FILESYSTEM_ROOTS" is:"strict" help:"Confine every tool to these folders, comma-separated, and offer delete. Unset means no limit."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "filesystem", Summary: "Reads, searches and edits files.", Setup: setup,
		DockerArgs: []string{"-v", "/path/to/project:/workspace", "-w", "/workspace"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	allowed, err := roots.Open("FILESYSTEM_ROOTS", c.Roots, env.Environ)
	if err != nil {
		return serve.App{}, err
	}
	f := &files{roots: allowed, room: env.Limit.Room(), log: env.Log}
	tools := []tool.Tool{f.readTool(), f.imageTool(), f.listTool(), f.globTool(), f.grepTool(), f.writeTool(), f.editTool(), f.moveTool()}
	if allowed.Confined() {
		tools = append(tools, f.deleteTool())
	}
	return serve.App{Tools: tools, Checks: []serve.Check{{Name: "folders", Run: f.check}}, Close: allowed.Close}, nil
}

func (f *files) check(context.Context) (string, error) {
	reach := "every path can be reached; FILESYSTEM_ROOTS would limit that"
	if f.roots.Confined() {
		reach = "confined to " + strings.Join(f.roots.Folders(), ", ")
	}
	start, _, err := f.existing(".")
	if err != nil {
		return "", err
	}
	folder, err := start.OpenFile(os.O_RDONLY, 0)
	if err != nil {
		return "", f.explain("list", start.Path, err)
	}
	return "relative paths start at " + start.Path + "; " + reach, folder.Close()
}
