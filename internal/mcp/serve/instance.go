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
	"github.com/mcps/mcps/internal/mcp/tool"
)

// Common holds the settings that every server has.
type Common struct {
	Tools     []string      `env:"MCP_TOOLS" is:"strict" help:"Offer only these tools, comma-separated."`
	ReadOnly  bool          `env:"MCP_READ_ONLY" is:"strict" help:"Offer only tools that change nothing."`
	Prefix    string        `env:"MCP_TOOL_PREFIX" help:"Put before every tool name, as in fs_."`
	MaxOutput int           `env:"MCP_MAX_OUTPUT" default:"40000" min:"1000" max:"10000000" help:"The most characters in a result, from 1000 to 10000000."`
	AuditLog  settings.Path `env:"MCP_AUDIT_LOG" help:"Append a line of JSON per call to this file."`
	LogLevel  slog.Level    `env:"MCP_LOG_LEVEL" default:"warn" help:"debug, info, warn or error. Logs go to stderr."`
	LogFormat string        `env:"MCP_LOG_FORMAT" default:"text" enum:"text,json" help:"text or json."`
}

// An instance is a server with its settings loaded.
type instance[Config any] struct {
	Server[Config]
	config   Config
	http     httpserver.Config
	common   Common
	report   settings.Report
	redactor redact.Redactor
	env      Env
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
	in := &instance[Config]{Server: s, config: all.Config, http: all.HTTP, common: all.Common, report: report, redactor: redact.New(report.Secrets...)}
	in.env = Env{Limit: tool.Limit(in.common.MaxOutput), Log: in.logger(p.Stderr), Environ: p.Environ, Version: currentVersion(), ReadOnly: in.common.ReadOnly}
	in.env.Runner = &tool.Runner{Limit: in.env.Limit, Redactor: in.redactor, Log: in.env.Log}
	return in, nil
}

func (in *instance[Config]) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: in.common.LogLevel}
	if in.redactor.Active() {
		options.ReplaceAttr = func(_ []string, a slog.Attr) slog.Attr {
			if text := a.Value.String(); in.redactor.Text(text) != text {
				return slog.String(a.Key, in.redactor.Text(text))
			}
			return a
		}
	}
	if in.common.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// redacted returns err without any secret in its text.
func (in *instance[Config]) redacted(err error) error {
	if err != nil && in.redactor.Text(err.Error()) != err.Error() {
		return errors.New(in.redactor.Text(err.Error()))
	}
	return err
}

// open sets the server up. The caller closes the host.
func (in *instance[Config]) open() (*Host, error) {
	app, err := in.Setup(in.config, in.env)
	if err != nil {
		return nil, err
	}
	h := newHost(in.Name, in.Summary, app, in.common, errors.Join(in.report.Unusable...), in.env.Runner)
	if _, err := tool.Select(app.Tools, "MCP_TOOLS", in.common.unprefixedTools(app.Tools)); err != nil && app.Ready == nil {
		return nil, errors.Join(err, h.close())
	}
	if err := h.SetTools(app.Tools); err != nil {
		return nil, errors.Join(err, h.close())
	}
	if path := in.common.AuditLog; path != "" {
		if h.runner.Audit, err = tool.OpenAudit(string(path)); err != nil {
			return nil, errors.Join(fmt.Errorf("MCP_AUDIT_LOG: %w", err), h.close())
		}
	}
	return h, nil
}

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
	return h.Tools(), h.close()
}
