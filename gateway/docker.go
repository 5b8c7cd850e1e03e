package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/system/container"
)

// addFilesNeeds adds to the gateway's container what its file uses, and what each server in that needs.
func addFilesNeeds(ctx context.Context, c options, env serve.Env, needs *serve.Needs) error {
	file, err := c.readFile(env)
	if err != nil {
		return fmt.Errorf("the entry mounts what the servers in the file need: %w", err)
	}
	for _, name := range file.Variables {
		value := env.Environ.Get(name)
		switch {
		case name == "HOME" || name == "PATH":
		case env.Secrets.Text(value) != value || len(redact.In(name, value)) > 0:
			needs.Env[name] = "<" + name + ">"
		default:
			needs.Env[name] = value
		}
	}
	// The file's paths must mean the same inside. The docker command has a HOME of its own, so this one is not among its variables.
	content := string(file.Content)
	if strings.Contains(content, "~") || strings.Contains(content, "userHome") || slices.Contains(file.Variables, "HOME") {
		needs.Args = append(needs.Args, "-e", "HOME="+serve.Bind(env.Environ.Home(), false).Target)
	}
	for _, server := range file.Servers {
		if err := addServersNeeds(ctx, server, env, needs); err != nil {
			return fmt.Errorf("server %s: %w", server.Name, err)
		}
	}
	return nil
}

func addServersNeeds(ctx context.Context, server config.Server, env serve.Env, needs *serve.Needs) error {
	if server.Disabled {
		return nil
	}
	if server.EnvFile != "" {
		needs.Add(serve.Bind(server.EnvFile, true))
	}
	if server.Dir != "" {
		needs.Add(serve.Bind(server.Dir, server.ReadOnly))
	}
	if server.Command != "" {
		env.Log.Warn("the gateway cannot know what another project's program needs; add a -v for each folder that it uses", "server", server.Name)
	}
	if server.Own == "" {
		return nil
	}
	own, err := proxy.NeedsOf(ctx, server.Spec, env.Environ)
	if err != nil {
		return err
	}
	for _, m := range own.Mounts {
		if m.Target == container.Data && m.Source != container.Data {
			m.Source = container.DataVolume // they all share one /data
		}
		needs.Add(m)
	}
	if server.Dir == "" {
		needs.Projects = append(needs.Projects, own.Projects...)
		needs.ProjectUse = max(needs.ProjectUse, own.ProjectUse)
	}
	return nil
}
