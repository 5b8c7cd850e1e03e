// Gateway is an MCP server that puts other servers behind one endpoint.
package main

import (
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/search/model/modelcmd"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/text/configfile"
)

// firstWait is how long a list waits for a server that has never been started, unless GATEWAY_START_WAIT is set.
// Open WebUI gives up on a list after 10 seconds.
const firstWait = 8 * time.Second

type options struct {
	File settings.Path `env:"GATEWAY_CONFIG" flag:"config" is:"required" example:"/path/to/gateway.yaml" help:"The YAML or JSON file that lists the servers."`

	StartWait time.Duration `env:"GATEWAY_START_WAIT" default:"3" help:"How long a list of tools waits for slow servers. Unless it is set, a new one gets 8 seconds."`
	PublicURL settings.URL  `env:"GATEWAY_PUBLIC_URL"             help:"The address at which people reach the gateway. It turns OAuth on."                             is:"strict"`

	StateDir    settings.Path   `env:"GATEWAY_STATE_DIR" is:"store" mount:"writable" help:"The folder for sign-ins and approvals; by default gateway in the data folder."`
	DatabaseURL settings.Secret `env:"GATEWAY_DATABASE_URL" mount:"no-store" help:"Keep those in PostgreSQL instead, to share them between gateways."`

	AllowPrivate bool `env:"GATEWAY_ALLOW_PRIVATE_URLS" is:"strict" help:"Let an OAuth client name a metadata document on a private address."`

	Model model.Settings
}

func main() {
	// Relaying makes much garbage and keeps little, so collecting at the usual pace would slow every call.
	debug.SetGCPercent(300)
	// The OAuth library logs here, past MCP_LOG_LEVEL and the hiding of secrets. Clients get its errors anyway.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	serve.MainUntil(server(), os.Interrupt, syscall.SIGTERM) // SIGHUP reloads
}

func server() serve.Server[options] {
	return serve.Server[options]{
		Name: "gateway", Summary: "Puts any MCP servers behind one endpoint, with keys, tool search and a dashboard.", Setup: setup,
		MoreNeeds: addFilesNeeds,
		Commands: []serve.Command[options]{
			{Name: "key", Args: "add NAME", Help: "Make a token, show it once, and put its hash into the file.", Run: addKey},
			{Name: "login", Args: "SERVER", Help: "Sign the gateway in to a remote server, with OAuth.", Run: logIn},
			modelcmd.Pull(model.Embeds, func(c options) model.Settings { return c.Model }),
		},
	}
}

func (c options) openStore(env serve.Env) state.Store {
	if c.DatabaseURL != "" {
		return state.InDatabase("GATEWAY_DATABASE_URL", c.DatabaseURL)
	}
	return state.InContainer(datadir.Path(c.StateDir, "gateway", env.Environ), env.Container)
}

func (c options) readFile(env serve.Env) (*config.File, error) {
	if c.File == "" {
		return nil, errors.New("name the gateway's file, with --config or GATEWAY_CONFIG")
	}
	content, err := configfile.Content(string(c.File))
	if err != nil {
		return nil, err
	}
	return config.Parse(string(c.File), content, env.Environ, env.Secrets)
}

func setup(c options, env serve.Env) (serve.App, error) {
	g, err := newGateway(c, env)
	if err != nil {
		return serve.App{}, err
	}
	env.Site.Routes = g.routes
	return serve.App{
		Start: g.start, Close: g.close, Checks: g.checks(),
		Protocol: mcp.ServerOptions{
			SubscribeHandler: g.relay.resources.subscribe, UnsubscribeHandler: g.relay.resources.unsubscribe,
			Capabilities: &mcp.ServerCapabilities{
				Tools: &mcp.ToolCapabilities{ListChanged: true}, Prompts: &mcp.PromptCapabilities{ListChanged: true},
				Resources: &mcp.ResourceCapabilities{ListChanged: true, Subscribe: true}, Completions: &mcp.CompletionCapabilities{},
			},
		},
	}, nil
}
