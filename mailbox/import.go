package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcps/mcps/internal/postgres"
	"github.com/mcps/mcps/internal/serve"
)

func importFile(ctx context.Context, c config, env serve.Env, p serve.Process) error {
	if len(p.Args) != 1 {
		return errors.New("import takes one argument: the path of a mailbox.json")
	}
	ctx, cancel := context.WithTimeout(ctx, postgres.ImportTime)
	defer cancel()
	box := c.open(env)
	defer box.Close()
	added, skipped, err := box.Import(ctx, env.Environ.ExpandHome(p.Args[0]))
	if err == nil {
		fmt.Fprintf(p.Stdout, "Messages imported: %d. Skipped because the store already has the id: %d.\n", added, skipped)
	}
	return err
}
