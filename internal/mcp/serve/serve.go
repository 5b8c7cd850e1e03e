// Package serve is the life of a binary: its settings, commands, transport,
// signals and logs. A server describes itself in a Server and calls Main.
package serve

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/container"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/text/clip"
)

// A Server describes one binary. Config is its struct of settings, tagged as
// package settings describes.
type Server[Config any] struct {
	Name    string
	Summary string // one sentence, for --help and the READMEs
	// Setup builds the handlers. It touches no network and no large file. An
	// error ends the start, so it is for settings that limit access.
	Setup    func(Config, Env) (App, error)
	Commands []Command[Config]
	// Trial is the harmless call that `doctor --call` makes, as the words after `call`. It is nil if no call is sure to be harmless and free.
	Trial []string
	// Docker is for the entry that `config --docker` prints.
	Docker Docker
	// MoreNeeds is for a server whose container also needs what other servers do.
	MoreNeeds func(context.Context, Config, Env, *Needs) error
	// OlderNames gives, for a common setting, a name that this server also takes for it.
	OlderNames map[string]string
}

// Env is what every server is given beside its own settings.
type Env struct {
	Common Common
	// Limit is MCP_MAX_OUTPUT.
	Limit clip.Limit
	// ReadOnly is MCP_READ_ONLY, for a tool that has a form which changes nothing.
	ReadOnly bool
	Log      *slog.Logger
	Environ  settings.Environ
	Version  string
	// Secrets are hidden in every result and log. A server adds those that are not among its settings.
	Secrets redact.Redactor
	// Protected is asked before a tool reads, sends or writes a local file.
	Protected *protect.List
	// Site is how the server appears under --http.
	Site *httpserver.Site
	// Container is nil outside this project's images.
	Container *container.Container
}

// Handler is for a server that calls tools itself. Those calls take the same steps, but nobody is asked to confirm them.
func (env Env) Handler() tool.Handler {
	return env.chain(func(context.Context, tool.Call) bool { return false })
}

// An App is a server that has been set up. Only Tools is needed.
type App struct {
	Tools []tool.Tool
	// Simple, if set, makes the tools of MCP_TOOLSET=simple out of Tools, with package simple.
	Simple func(full []tool.Tool) []tool.Tool
	Checks []Check
	// Start runs before the first request, but not for the commands that make
	// no call. Its context lasts until the server ends.
	Start func(context.Context, *Host) error
	// Close runs last, after every call has ended or been cancelled.
	Close func() error
	// StoreLost, if set, says why what is saved would be lost. The tools that change something then refuse, and doctor fails.
	StoreLost error
	// Jobs, if set, is the work that outlives calls. A proxy in front asks about it.
	Jobs Jobs
	// Protocol is for a server with more than a fixed list of tools, which has capabilities to declare.
	Protocol mcp.ServerOptions
}

// A Check is one line of the doctor command. Run returns what it found, or an
// error that says how to mend it.
type Check struct {
	Name string
	Run  func(context.Context) (string, error)
}

// A Command is a subcommand that only one server has.
type Command[Config any] struct {
	Name string
	Args string // as --help shows them, such as "FILE"
	Help string
	// Run gets the words after the command's name in Process.Args.
	Run func(context.Context, Config, Env, Process) error
}

// A Process is what the operating system gives a program.
type Process struct {
	Args           []string
	Environ        settings.Environ
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Main runs the server as the current process and exits.
func Main[Config any](s Server[Config]) { MainUntil(s, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) }

// MainUntil is Main with a choice of the signals that end the server.
func MainUntil[Config any](s Server[Config], signals ...os.Signal) {
	if err := s.enterContainer(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", s.Name, err)
		os.Exit(1)
	}
	p := Process{Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	// A stray print in a library must not land in the protocol.
	os.Stdout = os.Stderr
	// A client that has gone shows as a failed write, after which children are still ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	status := s.Run(ctx, p)
	stop()
	os.Exit(status)
}
