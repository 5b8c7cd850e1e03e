package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/store/storecmd"
	"github.com/mcps/mcps/memory/internal/store"
)

// fileArgument returns the one file that a command was given, or "" for its standard stream.
func fileArgument(args []string, env serve.Env) (string, error) {
	switch {
	case len(args) == 0 || slices.Equal(args, []string{"-"}):
		return "", nil
	case len(args) > 1 || strings.HasPrefix(args[0], "-"):
		return "", fmt.Errorf("expected one file, not %q; see --help", strings.Join(args, " "))
	}
	return env.Environ.ExpandHome(args[0]), nil
}

func export(ctx context.Context, c config, env serve.Env, p serve.Process) error {
	rest := slices.DeleteFunc(slices.Clone(p.Args), func(arg string) bool { return arg == "--all" })
	all := len(rest) < len(p.Args)
	path, err := fileArgument(rest, env)
	if err != nil {
		return err
	}
	memories := c.open(env)
	defer memories.Close()
	if path == "" {
		return memories.Export(ctx, p.Stdout, all)
	}
	var out bytes.Buffer
	if err := memories.Export(ctx, &out, all); err != nil {
		return err
	}
	return safefile.Write(path, out.Bytes(), 0o600)
}

func importFile(ctx context.Context, c config, env serve.Env, p serve.Process) error {
	path, err := fileArgument(p.Args, env)
	if err != nil {
		return err
	}
	if err := c.storeLost(env); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storecmd.ImportTime)
	defer cancel()
	memories := c.open(env)
	defer memories.Close()
	result, err := importFrom(ctx, memories, path, p.Stdin)
	if err != nil {
		return err
	}
	fmt.Fprintf(p.Stdout, "Memories imported: %d. Already there: %d.\n", result.Added, result.Present)
	if n := len(result.Conflicts); n > 0 {
		return fmt.Errorf(
			`%d were left out because their ids are taken by other text, such as %q; delete their "id" fields to add them as new`,
			n,
			result.Conflicts[:min(n, 5)],
		)
	}
	return nil
}

func importFrom(ctx context.Context, memories *store.Store, path string, stdin io.Reader) (store.Imported, error) {
	if path == "" {
		return memories.Import(ctx, stdin)
	}
	if store.IsStore(path) {
		return memories.ImportStore(ctx, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return store.Imported{}, err
	}
	defer file.Close()
	return memories.Import(ctx, file)
}

func compact(ctx context.Context, c config, env serve.Env, p serve.Process) error {
	if len(p.Args) > 0 {
		return errors.New("compact takes no arguments")
	}
	memories := c.open(env)
	defer memories.Close()
	return memories.Compact(ctx)
}
