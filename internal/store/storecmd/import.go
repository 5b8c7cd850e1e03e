// Package storecmd holds the commands of servers whose store is a JSON file or PostgreSQL.
package storecmd

import (
	"context"
	"fmt"
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
)

// ImportTime is generous because an import is one transaction.
const ImportTime = 30 * time.Minute

// An Importer adds the records of a file, except those whose id it has.
type Importer interface {
	Import(ctx context.Context, path string) (added, skipped int, err error)
	Close() error
}

// Import returns the import command. records and file name what it copies, as in "items" and "todos.json".
// lost says why what is saved would be lost, if it would.
func Import[Config any, Store Importer](
	records, file string,
	open func(Config, serve.Env) Store,
	lost func(Config, serve.Env) error,
) serve.Command[Config] {
	run := func(ctx context.Context, c Config, env serve.Env, p serve.Process) error {
		if len(p.Args) != 1 {
			return fmt.Errorf("import takes one argument: the path of a %s", file)
		}
		if err := lost(c, env); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, ImportTime)
		defer cancel()
		store := open(c, env)
		defer store.Close()
		added, skipped, err := store.Import(ctx, env.Environ.ExpandHome(p.Args[0]))
		if err == nil {
			fmt.Fprintf(p.Stdout, "New %s imported: %d. Skipped because the store already has the id: %d.\n", records, added, skipped)
		}
		return err
	}
	help := fmt.Sprintf("Copy the %s of a %s into the store.", records, file)
	return serve.Command[Config]{Name: "import", Args: "FILE", Help: help, Run: run}
}
