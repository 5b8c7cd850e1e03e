package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/serve"
)

// addKey is the key command.
func addKey(_ context.Context, c options, env serve.Env, process serve.Process) error {
	if len(process.Args) != 2 || process.Args[0] != "add" {
		return errors.New("the command is: key add NAME")
	}
	name := process.Args[1]
	if !regexp.MustCompile(`^\w[\w.@-]{0,63}$`).MatchString(name) || config.IsCommon(name) {
		return errors.New("a key's name is up to 64 letters, digits, dots, dashes, _ or @")
	}
	file, err := c.readFile(env)
	if err != nil {
		return err
	}
	if file.Key(name) != nil {
		return fmt.Errorf("the file has a key named %s already; remove it first to give it a new token", name)
	}
	token := "mcps_" + rand.Text()
	hash := config.HashPrefix + config.HashOf(token)
	fmt.Fprintln(process.Stdout, token)
	if err := config.AddKey(string(c.File), name, hash); err != nil {
		fmt.Fprintf(process.Stderr, "The token is shown only now. The file was not changed (%v), so add this under keys:\n", err)
		fmt.Fprintf(process.Stderr, "  %q: {\"token\": %q}\n", name, hash)
		return nil
	}
	fmt.Fprintf(
		process.Stderr,
		"The token is shown only now. %s has its hash, as the key %s, with every tool; limit it there.\n",
		c.File,
		name,
	)
	return nil
}
