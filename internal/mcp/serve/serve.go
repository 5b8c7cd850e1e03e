// Package serve is the life of a binary: its settings, commands, transport,
// signals and logs. A server describes itself in a Server and calls Main.
package serve

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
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
	// DockerArgs go into the docker run line that the config command prints.
	DockerArgs []string
	// OlderNames gives, for a common setting, a name that this server also takes for it.
	OlderNames map[string]string
}

// Env is what every server is given beside its own settings.
type Env struct {
	Limit   tool.Limit
	Log     *slog.Logger
	Environ settings.Environ
	Version string
	// Runner is for a server that calls tools itself: those calls are bounded and audited too.
	Runner *tool.Runner
	// ReadOnly is MCP_READ_ONLY, for a tool that has a form which changes nothing.
	ReadOnly bool
}

// An App is a server that has been set up. Only Tools is needed.
type App struct {
	Tools  []tool.Tool
	Checks []Check
	// Start runs before the first request, but not for the commands that make
	// no call. Its context lasts until the server ends.
	Start func(context.Context, *Host) error
	// Close runs last, after every call has ended or been cancelled.
	Close func() error
	// Capabilities is for a server with resources or a tool list that changes.
	Capabilities *mcp.ServerCapabilities
	// Ready is for a server that learns its tools after Start. It returns when
	// the list is complete, or has been waited for long enough.
	Ready func(context.Context)
	// Keys may sign in over HTTP, beside those of the common settings.
	Keys []httpserver.Key
	// Hides keeps a tool out of the list that a caller gets. Its Gate must refuse that caller too.
	Hides func(context.Context, tool.Tool) bool
	// Pages makes the handler for the HTTP paths that the protocol does not use.
	Pages func(*Host) http.Handler
	// Subscribe and Unsubscribe are for a server whose resources can be watched.
	Subscribe   func(context.Context, *mcp.SubscribeRequest) error
	Unsubscribe func(context.Context, *mcp.UnsubscribeRequest) error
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
func Main[Config any](s Server[Config]) {
	p := Process{Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	// A stray print in a library must not land in the protocol.
	os.Stdout = os.Stderr
	// A client that has gone shows as a failed write, after which children are still ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := s.Run(ctx, p)
	stop()
	os.Exit(status)
}
