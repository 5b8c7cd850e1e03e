package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
)

func (c *client) checks() []serve.Check {
	return []serve.Check{{Name: "hosts", Run: c.checkHosts}, {Name: "transfers", Run: c.checkTransfers}}
}

func (c *client) checkHosts(ctx context.Context) (string, error) {
	r, err := c.newResolver(ctx)
	if err != nil {
		return "", err
	}
	if r.home == nil {
		return fmt.Sprintf("SSH_HOST is not set, so each call names its host; ssh's configuration has %d aliases", len(r.file.Aliases())), nil
	}
	result, err := c.execute(ctx, executeArgs{Script: "exit 0"})
	if err != nil {
		return "", err
	}
	if !result.Success {
		return "", fmt.Errorf("logged in to %s, but SSH_SHELL_CMD fails there (%s): %s", r.home, result.Error, strings.TrimSpace(result.Stderr))
	}
	return strings.TrimSpace(fmt.Sprintf("%s runs scripts. %s", r.home, result.Note)), nil
}

func (c *client) checkTransfers(context.Context) (string, error) {
	if !c.local.Confined() {
		return "off; set SSH_ROOTS to offer upload and download", nil
	}
	return "within " + strings.Join(c.local.Folders(), ", "), nil
}
