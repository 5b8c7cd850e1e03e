// Opencode is an MCP server that runs the opencode CLI in the background.
package main

import (
	"encoding/json"
	"errors"

	"github.com/mcps/mcps/internal/agent"
	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
)

type config struct {
	agent.Settings `prefix:"OPENCODE_"`
	File           settings.Path   `env:"OPENCODE_CONFIG" help:"A config file for the CLI."`
	Content        settings.Secret `env:"OPENCODE_CONFIG_CONTENT" help:"Config for the CLI, as JSON."`
	Permission     string          `env:"OPENCODE_PERMISSION" is:"strict" help:"The CLI's permissions as JSON, as in {\"bash\":\"deny\"}."`
	Variant        string          `env:"OPENCODE_VARIANT" help:"The model's reasoning effort, such as high or minimal."`
	Attach         string          `env:"OPENCODE_ATTACH" help:"The URL of a running opencode server to work through."`
	Port           string          `env:"OPENCODE_PORT" help:"The port of the CLI's own local server."`
	Share          bool            `env:"OPENCODE_SHARE" help:"No effect: opencode no longer shares sessions."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "opencode", Summary: "Hands coding tasks to opencode, in the background.", Setup: setup,
		Docker: serve.Docker{
			Project: serve.ChangesProject,
			// The home holds the sign-in and the conversations.
			Args: []string{"-v", "mcps-opencode:/root", "-e", "OPENCODE_SESSION_DIR=/root/sessions"},
		},
		Trial: []string{"list_sessions"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	if c.Permission != "" && !json.Valid([]byte(c.Permission)) {
		return serve.App{}, errors.New("OPENCODE_PERMISSION is not valid JSON, so opencode would ignore it and restrict nothing")
	}
	program := agent.Program{
		CLI:   runs.CLI{Name: "opencode", Invoke: c.invoke, Read: read},
		Title: "opencode", Package: "opencode-ai", UsualPath: "/usr/local/bin/opencode",
	}
	if c.Share {
		program.Inert = []string{"OPENCODE_SHARE"}
	}
	if c.File != "" { // the CLI does not expand "~", and may run in another folder
		env.Environ = append(env.Environ.ForChild(), "OPENCODE_CONFIG="+c.Locate(c.File))
	}
	return agent.App(program, c.Settings, env)
}

func (c config) invoke(r runs.Request) (args []string, prompt string, err error) {
	args = append([]string{"run", "--format=json"}, runs.Flags(
		"dir", r.Dir, "model", r.Model, "agent", c.Agent, "variant", c.Variant,
		"title", r.Title, "session", r.Resume, "attach", c.Attach, "port", c.Port,
	)...)
	if r.Continue {
		args = append(args, "--continue")
	}
	if r.Thinking {
		args = append(args, "--thinking")
	}
	for _, file := range r.Files {
		args = append(args, "--file="+file)
	}
	return args, r.Message, nil
}
