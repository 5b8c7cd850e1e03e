// Mailbox is an MCP server that carries messages between agents.
package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/store/storecmd"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/mailbox/internal/mail"
)

type config struct {
	Agent    string          `env:"MAILBOX_AGENT_NAME" help:"This agent's name. Without one, the server changes nothing."`
	ReadAll  bool            `env:"MAILBOX_READ_ALL" is:"strict" help:"Let a server with no name read everyone's mail."`
	File     settings.Path   `env:"MAILBOX_FILE_PATH" is:"store" help:"The mail. By default mailbox.json in /data if that is usable, or else in ~/.local/share/mcps."`
	Database settings.Secret `env:"MAILBOX_DATABASE_URL" mount:"no-store" help:"Keep the mail in PostgreSQL instead, as in postgres://user:password@host/database."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:     "mailbox",
		Summary:  "Carries messages between the agents of a team.",
		Setup:    setup,
		Commands: []serve.Command[config]{storecmd.Import("messages", "mailbox.json", config.open, config.storeLost)},
		Trial:    []string{"list_agents"},
	}
}

func (c config) open(env serve.Env) *mail.Box {
	if c.Database != "" {
		return mail.InPostgres("MAILBOX_DATABASE_URL", c.Database, c.Agent)
	}
	return mail.InFile(datadir.Path(c.File, "mailbox.json", env.Environ), c.Agent)
}

func (c config) storeLost(env serve.Env) error {
	if c.Database != "" {
		return nil
	}
	file := datadir.Path(c.File, "mailbox.json", env.Environ)
	return env.Container.CheckStore(file, filepath.Dir(file))
}

type handlers struct {
	box   *mail.Box
	agent string
	limit clip.Limit
}

func setup(c config, env serve.Env) (serve.App, error) {
	c.Agent = strings.TrimSpace(c.Agent)
	h := handlers{box: c.open(env), agent: c.Agent, limit: env.Limit}
	if env.ReadOnly {
		h.box.Unrecorded()
	}
	changing := append(h.changeTools(), h.sendTool())
	if c.Agent == "" {
		observing := errors.New("this server only observes, because MAILBOX_AGENT_NAME is not set; set it to send or change mail")
		for i, t := range changing {
			changing[i] = t.Disabled(observing)
		}
	}
	reading := h.readTools(c.Agent != "" && !env.ReadOnly)
	if c.Agent == "" && !c.ReadAll {
		nameless := errors.New("MAILBOX_AGENT_NAME is not set, so no mail is this server's; set it, or MAILBOX_READ_ALL=true to read everyone's")
		for i, t := range reading {
			reading[i] = t.Disabled(nameless)
		}
	}
	tools := slices.Concat(reading, changing)
	return serve.App{
		Tools: tools, StoreLost: c.storeLost(env),
		Checks: []serve.Check{{Name: "store", Run: h.box.Describe}}, Close: h.box.Close,
	}, nil
}
