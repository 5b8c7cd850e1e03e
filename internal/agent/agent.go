// Package agent gives a coding CLI five tools that run it in the background. A
// server adds only its CLI's flags and event format.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/text/clip"
)

// Settings are shared by the servers. Each nests them under its own prefix.
type Settings struct {
	Binary      settings.Path `env:"BINARY" mount:"nothing" help:"The CLI's name or path, if it is not found by itself."`
	WorkDir     settings.Path `env:"WORK_DIR,WORKDIR" mount:"project" help:"Where sessions work; the current folder if unset."`
	SessionDir  settings.Path `env:"SESSION_DIR" mount:"writable" help:"Where logs are kept; under the temp folder if unset."`
	MaxSessions int           `env:"MAX_SESSIONS" default:"10" min:"1" help:"How many sessions may run at once."`
	Retention   float64       `env:"LOG_RETENTION_HOURS" default:"24" min:"0.0001" max:"1000000" help:"Hours to keep a session after it ends."`
	Timeout     time.Duration `env:"TIMEOUT" min:"0" help:"How long a session may run when the call does not say; no limit if unset."`
	Model       string        `env:"MODEL" help:"The model, when the call names none."`
	Agent       string        `env:"AGENT" help:"The CLI's agent to run as."`
	Format      string        `env:"FORMAT" default:"json" enum:"json,stream-json,text,default" help:"How logs are shown when the call does not say: json for raw events, text or default for a readable form."`
	StartName   string        `env:"TOOL_START_SESSION_NAME" help:"Another name for start_session."`
	StatusName  string        `env:"TOOL_GET_SESSION_STATUS_NAME" help:"Another name for get_session_status."`
	LogsName    string        `env:"TOOL_GET_SESSION_LOGS_NAME" help:"Another name for get_session_logs."`
	StopName    string        `env:"TOOL_STOP_SESSION_NAME" help:"Another name for stop_session."`
	ListName    string        `env:"TOOL_LIST_SESSIONS_NAME" help:"Another name for list_sessions."`
}

// Locate returns the absolute form of a path from the settings, where a relative one starts at the working directory.
func (c Settings) Locate(path settings.Path) string {
	if filepath.IsAbs(string(path)) {
		return string(path)
	}
	absolute, _ := filepath.Abs(filepath.Join(string(c.WorkDir), string(path))) // App reports a missing current folder
	return absolute
}

// A Program describes a server's CLI.
type Program struct {
	runs.CLI
	Title     string   // as a model knows it
	Package   string   // on npm
	UsualPath string   // tried before PATH
	Withheld  []string // variables that it must not inherit
	// ApprovesTools says that it takes Request.AllowedTools.
	ApprovesTools bool
	// Inert names the settings that are set, but mean nothing to it.
	Inert []string
}

type sessions struct {
	Settings
	runs     *runs.Manager
	limit    clip.Limit
	redactor redact.Redactor
}

// App returns the tools and checks of a server for the program.
func App(p Program, c Settings, env serve.Env) (serve.App, error) {
	workDir, err := filepath.Abs(string(c.WorkDir))
	if err != nil {
		return serve.App{}, err
	}
	env.Secrets.Add(redact.InEnvironment(env.Environ)...) // the agent can print its environment
	manager := runs.NewManager(runs.Options{
		Protected: env.Protected,
		CLI:       p.CLI,
		Prefix:    strings.ToUpper(p.Name) + "_",
		Package:   p.Package,
		Binary:    string(c.Binary),
		UsualPath: p.UsualPath,
		Environ:   env.Environ.ForChild(p.Withheld...),
		WorkDir:   workDir,
		Folder:    cmp.Or(string(c.SessionDir), defaultFolder(p.Name, env.Environ)),
		Model:     c.Model,
		MaxLive:   c.MaxSessions,
		MaxAnswer: int(env.Limit),
		Retention: time.Duration(c.Retention * float64(time.Hour)),
		Log:       env.Log,
	})
	env.Secrets.Add(redact.InEnvironment(env.Environ)...) // a CLI inherits them, whichever provider they are for
	s := &sessions{Settings: c, runs: manager, limit: env.Limit, redactor: env.Secrets}
	var sweeping sync.WaitGroup
	return serve.App{
		Tools: []tool.Tool{
			s.startTool(p).Renamed(c.StartName), s.statusTool().Renamed(c.StatusName), s.logsTool().Renamed(c.LogsName),
			s.stopTool().Renamed(c.StopName), s.listTool().Renamed(c.ListName),
		},
		Checks: s.checks(p), Jobs: manager,
		Start: func(ctx context.Context, _ *serve.Host) error {
			sweeping.Go(background.Safe(func() { s.runs.RemoveExpired(ctx) }))
			return nil
		},
		Close: func() error {
			defer sweeping.Wait() // a folder that is half removed would never expire
			return s.runs.Close()
		},
	}, nil
}

// defaultFolder differs by user, since nobody else may enter it.
func defaultFolder(name string, environ settings.Environ) string {
	folder := filepath.Join(cmp.Or(environ.Get("TMPDIR"), os.TempDir()), name+"-sessions")
	if uid := os.Getuid(); uid > 0 {
		return fmt.Sprintf("%s-%d", folder, uid)
	}
	return folder
}

func (s *sessions) checks(p Program) []serve.Check {
	checks := []serve.Check{
		{Name: p.Name, Run: s.checkProgram},
		{Name: "directory", Run: func(context.Context) (string, error) { return s.runs.Directory("") }},
		{Name: "logs", Run: func(context.Context) (string, error) {
			if err := datadir.CheckWritable(s.runs.Folder); err != nil {
				return "", fmt.Errorf("%w; check %sSESSION_DIR", err, s.runs.Prefix)
			}
			return s.runs.Folder, nil
		}},
	}
	for _, name := range p.Inert {
		checks = append(checks, serve.Check{Name: name, Run: func(context.Context) (string, error) {
			return "has no effect, because " + p.Title + " has no counterpart", nil
		}})
	}
	return checks
}

func (s *sessions) checkProgram(ctx context.Context) (string, error) {
	path, err := s.runs.Program()
	if err != nil {
		return "", err
	}
	version, err := s.runs.Output(ctx, "", time.Minute, path, "--version")
	if err != nil {
		return "", fmt.Errorf("%s --version: %w; check %sBINARY", path, err, s.runs.Prefix)
	}
	return strings.TrimSpace(path + " " + runs.Brief(version)), nil
}

type sessionArgs struct {
	SessionID string `json:"session_id" alias:"id" help:"The session's id"`
}

func (s *sessions) find(ctx context.Context, args sessionArgs) (*runs.Run, error) {
	if run, ok := s.runs.Find(ctx, args.SessionID); ok {
		return run, nil
	}
	listTool := cmp.Or(s.ListName, "list_sessions")
	return nil, fmt.Errorf("session %q not found; it may have expired. %s shows the known ones", runs.Brief(args.SessionID), listTool)
}
