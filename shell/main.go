// Shell is an MCP server that runs shell scripts on the local machine.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/command/session"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/shell/internal/policy"
	"github.com/mcps/mcps/shell/internal/sandbox"
)

type config struct {
	Shell      proc.Shell    `env:"SHELL_CMD" default:"sh -c" is:"strict" help:"The shell and its flags; -c is added if it is missing. If unset, a script that needs bash gets it."`
	Timeout    time.Duration `env:"SHELL_TIMEOUT" min:"0.001" help:"Stop a command after this long, when the call does not say. If unset, it goes on as a job after 25 seconds."`
	NoTimeout  bool          `env:"SHELL_TIMEOUT_DISABLED" help:"Let commands run without a timeout, whatever the call says."`
	Dir        settings.Path `env:"SHELL_WORKING_DIR" mount:"project" help:"Where commands run; the current folder if unset."`
	InitScript string        `env:"SHELL_INIT_SCRIPT" help:"A script to run once at start. If it fails, the server ends."`
	PolicyFile settings.Path `env:"SHELL_POLICY_FILE,MCP_SHELL_SEC_CONFIG_FILE" is:"limit" help:"A YAML file that limits what may run."`
	Sandbox    string        `env:"SHELL_SANDBOX" default:"off" enum:"off,workspace" is:"limit" help:"workspace lets commands write only in the working and temp folders, and read no credentials in the home folder (Linux)."`
	SandboxTCP bool          `env:"SHELL_SANDBOX_TCP" is:"strict" help:"Let sandboxed commands use TCP."`
	SpoolMiB   int           `env:"SHELL_SPOOL_MIB" default:"64" min:"1" max:"65536" help:"How much of each output stream is kept on disk for paging."`
	ToolName   string        `env:"TOOL_NAME" help:"Another name for execute_command."`
}

func main() {
	sandbox.EnterIfAsked()
	serve.Main(server())
}

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "shell", Setup: setup, Docker: serve.Docker{Project: serve.ChangesProject},
		Summary: "Runs shell commands, background jobs and interactive programs, under an optional policy and sandbox.",
		Trial:   []string{"execute_command", "script=pwd"},
	}
}

type shell struct {
	config
	env      serve.Env
	dir      string
	policy   *policy.Policy
	sandbox  *sandbox.Sandbox // nil for none
	runner   proc.Runner
	jobs     *command.Store
	sessions session.Store
	located  sync.Map       // paths of programs, by name
	cleaning sync.WaitGroup // removes the files of long scripts
}

func setup(c config, env serve.Env) (serve.App, error) {
	rules, err := policy.Load(string(c.PolicyFile), c.Shell.Program(), env.Environ)
	if err != nil {
		return serve.App{}, fmt.Errorf("SHELL_POLICY_FILE: %w", err)
	}
	env.Secrets.Add(redact.InEnvironment(env.Environ)...)
	s := &shell{config: c, env: env, policy: rules}
	s.jobs = command.NewStore(command.Options{
		Limits: output.Limits{Result: env.Limit, Kept: int64(c.SpoolMiB) << 20, Quota: rules.MaxOutput},
		Kind:   "local", KeptSetting: "SHELL_SPOOL_MIB", QuotaSetting: "the policy's max_output_size", CheckInput: s.checkInput,
	})
	s.dir, err = filepath.Abs(cmp.Or(rules.Dir, string(c.Dir)))
	if err != nil {
		return serve.App{}, err
	}
	if err := s.chooseSandbox(); err != nil {
		return serve.App{}, err
	}
	tools := s.jobs.Tools(s.executeTool().Renamed(c.ToolName))
	if len(rules.Scripts) > 0 {
		tools = append(tools, s.runScriptTool())
	}
	return serve.App{
		Tools: tools, Simple: s.simpleTools, Checks: s.checks(), Jobs: s,
		Start: func(ctx context.Context, _ *serve.Host) error { return s.runInitScript(ctx) },
		Close: func() error {
			defer s.cleaning.Wait()
			return errors.Join(s.runner.Close(), s.jobs.Close())
		},
	}, nil
}

func (s *shell) chooseSandbox() error {
	required := s.Sandbox == "workspace" || s.policy.Sandbox == policy.SandboxRequired
	if !required && s.policy.Sandbox != policy.SandboxPreferred {
		return nil
	}
	box, err := sandbox.New([]string{s.dir, cmp.Or(s.env.Environ.Get("TMPDIR"), "/tmp")}, s.SandboxTCP, s.env.Protected)
	if err != nil && required {
		return fmt.Errorf("nothing can be run in the sandbox that SHELL_SANDBOX or the policy asks for: %w", err)
	}
	s.sandbox = box
	return nil
}
