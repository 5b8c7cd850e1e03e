package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/terminal"
	"github.com/mcps/mcps/shell/internal/policy"
)

const initTimeout = 10 * time.Minute

// A launch is a command that the policy has passed. Its Args are nil if it is a script for the shell.
type launch struct {
	proc.Command
	script string
	shell  choice
}

func (s *shell) environ(under *policy.Policy, onTerminal bool) settings.Environ {
	environ := under.Environ(s.env.Environ.ForChild())
	// Python would hold its output back until it ends, since a pipe looks like a file to it.
	if environ.Get("PYTHONUNBUFFERED") == "" {
		environ = append(environ, "PYTHONUNBUFFERED=1")
	}
	if onTerminal {
		return append(environ, "TERM="+terminal.Type)
	}
	return append(command.WithoutEditor(environ), "CI=true", "TERM=dumb", "NONINTERACTIVE=1")
}

// confine puts a command under the policy's user and in the sandbox.
func (s *shell) confine(c proc.Command) (proc.Command, error) {
	c.User = s.policy.User
	return s.sandbox.Wrap(c)
}

// shellArgs returns the arguments that give a script to a shell, and a function to call when it has run.
func shellArgs(sh proc.Shell, script string, user *proc.User) (args []string, cleanUp func(), err error) {
	if !proc.NeedsFile(script) {
		return sh.InlineArgs(script), func() {}, nil
	}
	path, err := proc.WriteScript(script, "", user)
	return sh.FileArgs(path), func() { _ = os.Remove(path) }, err // the script may have removed itself
}

// start starts a command, which outlives ctx.
func (s *shell) start(ctx context.Context, l launch) (_ command.Process, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	cleanUp := func() {}
	if l.Args == nil {
		text, variable := l.shell.OutOfSight(l.script)
		if variable != "" {
			l.Env = append(l.Env, variable)
		}
		l.Args, cleanUp, err = shellArgs(l.shell.Shell, text, s.policy.User)
		if err != nil {
			return nil, err
		}
	}
	var p *proc.Process
	confined, err := s.confine(l.Command)
	if err == nil {
		p, err = s.runner.Start(context.WithoutCancel(ctx), confined)
	}
	if err != nil {
		cleanUp()
		return nil, err
	}
	s.cleaning.Go(background.Safe(func() {
		<-p.Done()
		cleanUp()
	}))
	return p, nil
}

// checkInput holds typed text to the policy. The text may be a password, so only the verdict is logged.
func (s *shell) checkInput(ctx context.Context, text string) error {
	err := s.policy.JudgeInput(text)
	s.audit(ctx, "(typed input)", err)
	return err
}

// audit logs a verdict if the policy asks for that, whatever the log level.
func (s *shell) audit(ctx context.Context, script string, refusal error) {
	if !s.policy.Audit {
		return
	}
	record := slog.NewRecord(time.Now(), slog.LevelInfo, "audit", 0)
	record.Add("script", script, "allowed", refusal == nil)
	if refusal != nil {
		record.Add("reason", refusal.Error())
	}
	_ = s.env.Log.Handler().Handle(ctx, record) // there is nowhere else to say it
}

// runInitScript runs the owner's own script, which neither the policy nor the sandbox binds.
func (s *shell) runInitScript(ctx context.Context) error {
	if s.InitScript == "" {
		return nil
	}
	args, cleanUp, err := shellArgs(s.chooseShell(s.InitScript).Shell, s.InitScript, nil)
	if err != nil {
		return fmt.Errorf("SHELL_INIT_SCRIPT: %w", err)
	}
	defer cleanUp()
	const room = 2000
	stdout, stderr := proc.NewCapture(room), proc.NewCapture(room)
	c := proc.Command{Args: args, Env: s.environ(&policy.Policy{}, false), Stdout: stdout, Stderr: stderr, Timeout: initTimeout}
	if proc.CheckDir(s.dir) == nil { // otherwise the script may be there to make it
		c.Dir = s.dir
	}
	exit, err := s.runner.Run(ctx, c)
	if err != nil {
		return fmt.Errorf("SHELL_INIT_SCRIPT: %w", err)
	}
	output := proc.Render(stdout, stderr, room, false)
	if problem := exit.Problem(); problem != "" {
		return fmt.Errorf("SHELL_INIT_SCRIPT failed (%s): %s", problem, strings.TrimSpace(output.Stdout+output.Stderr))
	}
	s.env.Log.Info("SHELL_INIT_SCRIPT ran", "stdout", output.Stdout, "stderr", output.Stderr)
	return nil
}
