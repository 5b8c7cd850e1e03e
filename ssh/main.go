// Ssh is an MCP server that runs scripts on other machines and copies files to and from them.
package main

import (
	"errors"
	"time"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/command/session"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/ssh/internal/hostkeys"
	"github.com/mcps/mcps/ssh/internal/remote"
)

type config struct {
	Host       string                 `env:"SSH_HOST" help:"The host when a call names none: a name, an address or an alias in ~/.ssh/config."`
	Port       int                    `env:"SSH_PORT" min:"1" max:"65535" help:"The default port; otherwise that in ~/.ssh/config, or 22."`
	User       string                 `env:"SSH_USER" help:"The default user; otherwise that in ~/.ssh/config, or the local one."`
	Password   settings.Secret        `env:"SSH_PASSWORD" help:"The password for SSH_HOST and SSH_ALLOWED_HOSTS. It goes to no other host."`
	KeyPath    settings.Path          `env:"SSH_KEY_PATH" help:"A private key to try before the usual ones and the agent's."`
	Passphrase settings.Secret        `env:"SSH_KEY_PASSPHRASE" help:"Opens encrypted keys."`
	Shell      proc.Shell             `env:"SSH_SHELL_CMD" default:"sh -c" is:"strict" help:"The remote shell and its flags, or none for a host without sh. If unset, a script that needs bash gets it."`
	Timeout    time.Duration          `env:"SSH_TIMEOUT" min:"0.001" help:"Stop connecting and running after this long, when the call does not say. If unset, a script goes on as a job after 25 seconds."`
	Allowed    []hostPattern          `env:"SSH_ALLOWED_HOSTS" is:"limit" help:"The only hosts besides SSH_HOST that may be reached: names, wildcards or CIDR ranges, with an optional :port."`
	Strict     bool                   `env:"SSH_STRICT_HOST_KEY_CHECKING" is:"limit" help:"Refuse a host whose key is not known yet."`
	Pins       []hostkeys.Fingerprint `env:"SSH_HOST_KEY" is:"limit" help:"The SHA256 fingerprints or public keys that SSH_HOST (if unset, any host) may have."`
	KnownHosts settings.Path          `env:"SSH_KNOWN_HOSTS" mount:"parent" help:"A file to use in place of ~/.ssh/known_hosts."`
	ConfigFile settings.Path          `env:"SSH_CONFIG_FILE" help:"A file to use in place of ~/.ssh/config and /etc/ssh/ssh_config."`
	Roots      []settings.Path        `env:"SSH_ROOTS" mount:"writable" is:"strict" help:"The local folders that upload and download may use. Without it they are not offered."`
	MaxFileMiB int                    `env:"SSH_MAX_FILE_MIB" default:"10240" min:"1" help:"The largest file to upload or download."`
	SpoolMiB   int                    `env:"SSH_SPOOL_MIB" default:"64" min:"1" max:"65536" help:"How much of each output stream is kept on local disk for paging."`
	ToolName   string                 `env:"TOOL_NAME" help:"Another name for execute_script."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "ssh", Setup: setup, Docker: serve.Docker{KeepsState: true},
		Summary: "Runs scripts, jobs and interactive programs on other machines over SSH, and copies files.",
		Trial:   []string{"list_hosts"},
	}
}

type client struct {
	config
	env      serve.Env
	local    *roots.Roots
	runner   proc.Runner
	pool     remote.Pool
	jobs     *command.Store
	sessions session.Store
}

func setup(cfg config, env serve.Env) (serve.App, error) {
	local, err := roots.Open("SSH_ROOTS", cfg.Roots, env.Environ)
	if err != nil {
		return serve.App{}, err
	}
	c := &client{config: cfg, env: env, local: local}
	c.pool.Dialer = remote.Dialer{
		Environ: env.Environ.ForChild("SSH_PASSWORD", "SSH_KEY_PASSPHRASE"), Passphrase: string(cfg.Passphrase), Runner: &c.runner,
	}
	c.jobs = command.NewStore(command.Options{
		Limits: output.Limits{Result: env.Limit, Kept: int64(cfg.SpoolMiB) << 20}, Kind: "remote", KeptSetting: "SSH_SPOOL_MIB",
	})
	tools := append(c.jobs.Tools(c.executeTool().Renamed(cfg.ToolName)), c.listHostsTool())
	if local.Confined() {
		tools = append(tools, c.transferTools()...)
	}
	return serve.App{
		Tools: tools, Checks: c.checks(), Jobs: c,
		Close: func() error { return errors.Join(c.jobs.Close(), c.pool.Close(), c.runner.Close(), local.Close()) },
	}, nil
}
