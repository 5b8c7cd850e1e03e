package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/container"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/hostname"
)

// Common holds the settings that every server has.
type Common struct {
	Tools     []string `env:"MCP_TOOLS" is:"limit" help:"Offer only these tools, comma-separated."`
	ReadOnly  bool     `env:"MCP_READ_ONLY" is:"limit" help:"Offer only tools that change nothing."`
	Confirm   []string `env:"MCP_CONFIRM" is:"limit" help:"Tools that run only after the person says yes; changes means all but read-only ones."`
	Toolset   string   `env:"MCP_TOOLSET" default:"full" enum:"full,simple" help:"simple offers a few one-call tools with plain results, for a small model."`
	Prefix    string   `env:"MCP_TOOL_PREFIX" help:"Put before every tool name, as in fs_."`
	Temporary bool     `env:"MCP_TEMPORARY" help:"In an image, allow stores and files that end with the container."`

	Files protect.Settings
	Hosts []hostname.Pattern `env:"MCP_ALLOWED_HOSTS" is:"limit" help:"The only hosts that a URL from the model may lead to, each with its subdomains, comma-separated."`

	MaxOutput    int    `env:"MCP_MAX_OUTPUT" default:"40000" min:"1000" max:"10000000" help:"The most characters in a result, from 1000 to 10000000."`
	ResultFormat string `env:"MCP_RESULT_FORMAT" default:"json" enum:"json,text" help:"json for programs, or text, which costs a model fewer tokens."`

	AuditLog  settings.Path `env:"MCP_AUDIT_LOG" mount:"parent" help:"Append a line of JSON per call to this file."`
	LogLevel  slog.Level    `env:"MCP_LOG_LEVEL" default:"warn" help:"debug, info, warn or error. Logs go to stderr."`
	LogFormat string        `env:"MCP_LOG_FORMAT" default:"text" enum:"text,json" help:"text or json."`
}

// An instance is a server with its settings loaded.
type instance[Config any] struct {
	Server[Config]
	config Config
	report settings.Report
	env    Env
}

// Settings lists the server's own settings, then the common ones.
func (s Server[Config]) Settings() []settings.Setting {
	return slices.Concat(settings.Describe(new(Config)), settings.Describe(new(Common)), settings.Describe(new(httpserver.Config)))
}

func (s Server[Config]) load(p Process) (*instance[Config], error) {
	var all struct {
		Config Config
		Common Common
		HTTP   httpserver.Config
	}
	environ := slices.Clip(p.Environ)
	for name, older := range s.OlderNames {
		environ = append(environ, name+"="+cmp.Or(environ.Get(name), environ.Get(older)))
	}
	report, err := settings.Load(&all, environ)
	if err != nil {
		return nil, err
	}
	if all.Common.IsSimple() && environ.Get("MCP_RESULT_FORMAT") == "" {
		all.Common.ResultFormat = textFormat
	}
	env := Env{
		Common: all.Common, Limit: clip.Limit(all.Common.MaxOutput), ReadOnly: all.Common.ReadOnly,
		Environ: p.Environ, Version: currentVersion(), Secrets: redact.New(report.Secrets...), Container: container.Find(p.Environ),
	}
	env.Protected, err = protect.New(all.Common.Files, p.Environ, string(all.Common.AuditLog), string(all.HTTP.TokenFile))
	if err != nil {
		return nil, err
	}
	env.Log = newLogger(p.Stderr, env.Common, env.Secrets)
	env.Site = &httpserver.Site{Config: all.HTTP, Log: env.Log}
	return &instance[Config]{Server: s, config: all.Config, report: report, env: env}, nil
}

func newLogger(w io.Writer, c Common, secrets redact.Redactor) *slog.Logger {
	hide := func(_ []string, a slog.Attr) slog.Attr {
		text := a.Value.String()
		if hidden := secrets.Text(text); hidden != text {
			return slog.String(a.Key, hidden)
		}
		return a
	}
	options := &slog.HandlerOptions{Level: c.LogLevel, ReplaceAttr: hide}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// redacted returns err without any secret in its text.
func (in *instance[Config]) redacted(err error) error {
	if err != nil && in.env.Secrets.Text(err.Error()) != err.Error() {
		return errors.New(in.env.Secrets.Text(err.Error()))
	}
	return err
}

// open sets the server up. The caller closes the host.
func (in *instance[Config]) open() (*Host, error) {
	app, err := in.Setup(in.config, in.env)
	if err != nil {
		return nil, err
	}
	if in.env.Common.IsSimple() && app.Simple != nil {
		app.Tools = app.Simple(app.Tools)
	}
	h := newHost(in.Name, in.Summary, app, in.env, errors.Join(in.report.Unusable...))
	err = h.offer(app.Tools)
	if err == nil {
		// What a server does not know yet, it has to check later.
		err = in.env.Common.CheckNames(app.Tools, func(string) bool { return app.learnsTools() })
	}
	if auditErr := cmp.Or(in.env.checkAuditIsKept(), steps.AuditLog(in.env.Common.AuditLog).Check()); auditErr != nil {
		err = fmt.Errorf("MCP_AUDIT_LOG: %w", auditErr)
	}
	if err != nil {
		return nil, errors.Join(err, h.close())
	}
	return h, nil
}

// learnsTools reports whether the server starts with no tools, and calls SetTools once it has some.
func (a App) learnsTools() bool { return len(a.Tools) == 0 && a.Start != nil }

// running opens and starts the server, does the work, and closes it.
func (in *instance[Config]) running(ctx context.Context, work func(*Host) error) (err error) {
	h, err := in.open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.close()) }()
	if err := h.start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil // being told to stop is no failure
		}
		return err
	}
	return work(h)
}

// Tools returns the tools that the server offers under the given environment.
func (s Server[Config]) Tools(environ settings.Environ) ([]tool.Tool, error) {
	in, err := s.load(Process{Environ: environ, Stderr: io.Discard})
	if err != nil {
		return nil, err
	}
	h, err := in.open()
	if err != nil {
		return nil, err
	}
	if h.app.learnsTools() {
		err = h.start(context.Background())
	}
	return h.Tools(), errors.Join(err, h.close())
}
