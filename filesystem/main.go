// Filesystem is an MCP server that reads, searches and edits files.
package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/filesystem/internal/converted"
	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/system/roots"
)

type config struct {
	Roots []settings.Path `env:"FILESYSTEM_ROOTS" mount:"project" is:"limit" help:"Confine every tool to these folders, comma-separated, and offer delete. Unset means no limit."`
}

// historyFolder is the name of undo's history, in the user's state folder.
const historyFolder = "filesystem-undo"

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "filesystem", Summary: "Reads, searches and edits files.", Setup: setup,
		Docker: serve.Docker{Project: serve.ChangesProject, KeepsState: true},
		Trial:  []string{"list", "depth=1"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	allowed, err := roots.Open("FILESYSTEM_ROOTS", c.Roots, env.Environ)
	if err != nil {
		return serve.App{}, err
	}
	// The history holds other callers' files, and the cache holds code that this server runs.
	cache := datadir.Cache(env.Environ)
	history, historyErr := keepPrivate(allowed, stateFolder(env.Environ), historyFolder)
	_, cacheErr := keepPrivate(allowed, cache, document.EngineFolder)
	if err := errors.Join(historyErr, cacheErr); err != nil {
		return serve.App{}, errors.Join(err, allowed.Close())
	}
	reader := document.NewReader(cache)
	f := &files{
		roots: allowed, protected: env.Protected, room: env.Limit.Room(), log: env.Log, environ: env.Environ,
		plainText: env.Common.ResultFormat == "text",
		changer:   change.New(allowed, history),
		reader:    reader, documents: converted.New(reader.Convert, converted.MaxSize),
	}
	tools := []tool.Tool{
		f.readTool(), f.imageTool(), f.listTool(), f.globTool(), f.grepTool(),
		f.writeTool(), f.editTool(), f.replaceTool(), f.patchTool(), f.moveTool(), f.undoTool(),
	}
	if allowed.Confined() {
		tools = append(tools, f.deleteTool())
	}
	checks := []serve.Check{{Name: "folders", Run: f.check}}
	if !env.ReadOnly {
		checks = append(checks, serve.Check{Name: "history", Run: f.changer.Describe})
	}
	closeAll := func() error { return errors.Join(f.changer.Close(), allowed.Close()) }
	return serve.App{Tools: f.withNames(tools), Simple: f.simpleTools, Checks: checks, Close: closeAll}, nil
}

// keepPrivate puts a folder out of the tools' reach and returns its path, or "" if the user has no such parent folder.
func keepPrivate(allowed *roots.Roots, parent, name string) (string, error) {
	if parent == "" {
		return "", nil
	}
	folder := filepath.Join(parent, name)
	return folder, allowed.KeepPrivate(folder)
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
