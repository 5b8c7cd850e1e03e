// Claude is an MCP server that runs Claude Code in the background.
package main

import (
	"context"
	"errors"
	"os"

	"github.com/mcps/mcps/internal/agent"
	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
)

type config struct {
	agent.Settings  `prefix:"CLAUDE_"`
	AllowedTools    string          `env:"CLAUDE_ALLOWED_TOOLS" is:"strict" help:"Tools that need no approval, as in Read,Edit,Bash(git *). A call can only narrow them."`
	Tools           string          `env:"CLAUDE_TOOLS" is:"strict" help:"The only built-in tools that the agent has, as in Read,Grep."`
	SkipPermissions bool            `env:"CLAUDE_DANGEROUSLY_SKIP_PERMISSIONS" is:"strict" help:"Approve every tool. As root, the CLI also wants IS_SANDBOX=1."`
	Attach          []settings.Path `env:"CLAUDE_ATTACH" help:"Files to attach to every new conversation, comma-separated."`
	Variant         string          `env:"CLAUDE_VARIANT" enum:"minimal,low,medium,high,xhigh,max" help:"The effort: low (or minimal), medium, high, xhigh or max."`
	Share           bool            `env:"CLAUDE_SHARE" help:"No effect: Claude Code cannot share a session."`
	Port            string          `env:"CLAUDE_PORT" help:"No effect: Claude Code opens no port."`
	Credentials     settings.Secret `env:"CLAUDE_CREDENTIALS" help:"JSON for the CLI's credentials file, which is written only if there is none."`
	Key             settings.Secret `env:"ANTHROPIC_API_KEY" help:"Read by the CLI, unless it is signed in."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "claude", Summary: "Hands coding tasks to Claude Code, in the background.", Setup: setup,
		Docker: serve.Docker{
			Project: serve.ChangesProject,
			// The home holds the sign-in and the conversations.
			Args: []string{"-v", "mcps-claude:/root", "-e", "CLAUDE_SESSION_DIR=/root/sessions", "-e", "ANTHROPIC_API_KEY"},
		},
		Trial: []string{"list_sessions"},
	}
}

type claude struct {
	config
	environ settings.Environ
}

func setup(c config, env serve.Env) (serve.App, error) {
	cli := claude{c, env.Environ}
	program := agent.Program{
		CLI: runs.CLI{Name: "claude", Invoke: cli.invoke, Read: read}, Title: "Claude Code", Package: "@anthropic-ai/claude-code",
		// With CLAUDECODE, the CLI would take itself for a part of the client's own session.
		Withheld: []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CREDENTIALS"}, ApprovesTools: true,
	}
	if c.Share {
		program.Inert = append(program.Inert, "CLAUDE_SHARE")
	}
	if c.Port != "" {
		program.Inert = append(program.Inert, "CLAUDE_PORT")
	}
	app, err := agent.App(program, c.Settings, env)
	if c.Credentials != "" {
		app.Checks = append(app.Checks, serve.Check{Name: "credentials", Run: cli.checkCredentials})
	}
	if c.SkipPermissions {
		app.Checks = append(app.Checks, serve.Check{Name: "permissions", Run: cli.checkSkipping})
	}
	return app, err
}

func (c claude) checkSkipping(context.Context) (string, error) {
	if os.Getuid() == 0 && c.environ.Get("IS_SANDBOX") != "1" {
		return "", errors.New("the CLI refuses CLAUDE_DANGEROUSLY_SKIP_PERMISSIONS as root; " +
			"run as another user or, in a container, set IS_SANDBOX=1")
	}
	return "every tool is approved", nil
}
