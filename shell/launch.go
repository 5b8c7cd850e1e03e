package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/shell/internal/policy"
)

const initTimeout = 10 * time.Minute

// command turns a call into what the policy lets run. Args is nil for a script that needs the shell.
func (s *shell) command(ctx context.Context, args executeArgs) (c proc.Command, err error) {
	if err := proc.CheckScript(args.Script); err != nil {
		return c, err
	}
	c.Dir = s.env.Environ.ExpandHome(args.WorkingDir)
	if !filepath.IsAbs(c.Dir) {
		c.Dir = filepath.Join(s.dir, c.Dir)
	}
	if err := proc.CheckDir(c.Dir); err != nil {
		return c, fmt.Errorf(`%w; check "working_dir" and SHELL_WORKING_DIR`, err)
	}
	c.Args, err = s.policy.Judge(policy.Call{
		Script: args.Script, Stdin: args.Stdin, Dir: c.Dir, Moved: c.Dir != s.dir, SetsEnv: len(args.Env) > 0,
	})
	s.audit(ctx, args.Script, err)
	if err != nil {
		return c, err
	}
	c.Env = s.environ(s.policy)
	c.Timeout = s.policy.CapTime(s.timeout(args))
	for name, value := range args.Env {
		if name == "" || strings.Contains(name, "=") {
			return c, fmt.Errorf(`"env": %q is not the name of a variable`, name)
		}
		c.Env = append(c.Env, name+"="+value)
	}
	if args.Stdin != "" {
		c.Stdin = strings.NewReader(args.Stdin)
	}
	return c, nil
}

func (s *shell) timeout(args executeArgs) time.Duration {
	switch {
	case s.NoTimeout:
		return 0
	case args.Timeout > 0 || args.Background:
		return time.Duration(args.Timeout) * time.Second
	}
	return s.Timeout
}

func (s *shell) environ(under *policy.Policy) settings.Environ {
	return append(under.Environ(s.env.Environ.ForChild()), "CI=true", "TERM=dumb", "NONINTERACTIVE=1")
}

// confine puts a command under the policy's user and in the sandbox.
func (s *shell) confine(c proc.Command) (proc.Command, error) {
	c.User = s.policy.User
	return s.sandbox.Wrap(c)
}

// shellArgs returns the arguments that give a script to the shell, and a function to call when it has run.
func (s *shell) shellArgs(script string, user *proc.User) (args []string, cleanUp func(), err error) {
	if !proc.NeedsFile(script) {
		return s.Shell.InlineArgs(script), func() {}, nil
	}
	path, err := proc.WriteScript(script, "", user)
	return s.Shell.FileArgs(path), func() { _ = os.Remove(path) }, err // the script may have removed itself
}

// start starts a command that the policy has passed. The caller calls cleanUp once the process is done.
func (s *shell) start(ctx context.Context, c proc.Command, script string) (p *proc.Process, cleanUp func(), err error) {
	cleanUp = func() {}
	if c.Args == nil {
		c.Args, cleanUp, err = s.shellArgs(script, s.policy.User)
		if err != nil {
			return nil, nil, err
		}
	}
	c, err = s.confine(c)
	if err == nil {
		p, err = s.runner.Start(ctx, c)
	}
	if err != nil {
		cleanUp()
		return nil, nil, err
	}
	if s.policy.MaxTime > 0 {
		// The cap holds for what "cmd &" leaves behind, too.
		go func() {
			<-p.Done()
			time.AfterFunc(s.policy.MaxTime-p.Wait().Duration, func() { p.Stop() })
		}()
	}
	return p, cleanUp, nil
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
	args, cleanUp, err := s.shellArgs(s.InitScript, nil)
	if err != nil {
		return fmt.Errorf("SHELL_INIT_SCRIPT: %w", err)
	}
	defer cleanUp()
	const room = 2000
	stdout, stderr := proc.NewCapture(room), proc.NewCapture(room)
	c := proc.Command{Args: args, Env: s.environ(&policy.Policy{}), Stdout: stdout, Stderr: stderr, Timeout: initTimeout}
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
